"""Pieces of SQL that the dashboards share.

Grafana has no bound parameters: it pastes variables into the text. Here that is always through
`chosen`, as quoted literals. The SQL has no comments, since a choice may hold a line break.
"""


def chosen(variable: str) -> str:
    return f"${{{variable}:sqlstring}}"


def key(text: str) -> str:
    """What stands for stored text in a variable.

    Grafana's quoting puts a backslash before ", which PostgreSQL keeps, and its macros begin with $
    and are expanded even inside quotes. So both become their full-width forms.
    """
    return f"translate({text}, chr(34) || chr(36), chr(65282) || chr(65284))"


def is_chosen(text: str, variable: str) -> str:
    """Unlike IN (...), this is still SQL when nothing is chosen."""
    return f"{key(text)} = ANY (ARRAY[{chosen(variable)}]::text[])"


def pairs(column: str) -> str:
    """A jsonb object as `k=v k=v`; NULL if it is empty."""
    return (
        f"(SELECT string_agg(k || '=' || v, ' ' ORDER BY k) FROM jsonb_each_text({column}) p(k, v))"
    )


def origin(recorded: str) -> str:
    """Only what this farm's agents measured has a job."""
    return (
        f"CASE WHEN {recorded} THEN 'recorded' WHEN job IS NULL THEN 'imported' ELSE 'measured' END"
    )


def legend(more: str = "NULL") -> str:
    """Reads `NVIDIA H200 (recorded, v1)`. Grouping by it pools no models, origins or versions."""
    details = f"concat_ws(', ', origin, 'v' || nullif(version, 'imported'), {more})"
    return f"model || ' (' || {details} || ')'"


def median(value: str) -> str:
    return f"percentile_cont(0.5) WITHIN GROUP (ORDER BY {value})"


FIGURE_ORIGIN = origin("'recorded' = ANY (flags)")
RUN_ORIGIN = origin("recorded")
COUNTS = "NOT flags && '{excluded,tenant}'"
POINT = f"coalesce({pairs('params')}, 'none')"

# The series that the variables benchmark, metric and point name, in all its versions.
OF_METRIC = f"{is_chosen('benchmark', 'benchmark')} AND {is_chosen('metric', 'metric')}"
OF_SERIES = f"""{OF_METRIC}
    AND params = ANY (ARRAY(
        SELECT params FROM series WHERE {OF_METRIC} AND {is_chosen(POINT, "point")}))"""
