#include "analysis/report/report.h"
#include "analysis/questions/common.h"
#include "analysis/report/across.h"
#include "base/message_json.h"
#include "base/text.h"

const Option REPORT_OPTIONS[] = {
    {"by", "GROUPING", "An answer for each model (the default) or each device", FORWARDED,
     .schema = "ReportGrouping"},
    {0},
};

static gboolean read_by_device(const Arguments *arguments, gboolean *by_device, GError **error)
{
    static const char *const GROUPINGS[] = {"model", "device", NULL};
    const char *by = argument_text(arguments, "by");
    int index = by ? text_lookup("grouping", by, GROUPINGS, error) : 0;
    *by_device = by ? index == 1 : argument_text(arguments, "device") != NULL;
    return index >= 0;
}

static json_t *subject_to_json(const Subject *subject)
{
    json_t *object = json_object();
    json_put_text(object, "name", subject->name);
    json_put_text(object, "model", subject->run->model);
    json_put_text(object, "kind", device_kind_name(subject->run->kind));
    json_put_text(object, "arch", subject->run->arch);
    json_put_text(object, "method", subject->method ? subject->method->name : "gpufarm");
    double sms = field_number(fields_find(subject->run->properties, "sm_count"));
    json_put(object, "sm_count", isnan(sms) ? json_null() : json_real(sms));
    json_put(object, "recorded", json_boolean(subject->run->recorded));
    json_put(object, "throttled", json_boolean(subject->flags & FLAG_THROTTLED));
    return object;
}

static json_t *derived_to_json(const DerivedFigure *figure)
{
    json_t *object = json_object();
    json_put_text(object, "benchmark", figure->topic.benchmark);
    json_put(object, "params", json_pack("{s:s}", figure->topic.key, figure->topic.value));
    json_put_text(object, "metric", figure->metric.name);
    json_put_text(object, "unit", figure->metric.unit);
    json_put_text(object, "better", better_name(figure->metric.better));
    json_put(object, "value", json_real(figure->value));
    return object;
}

static json_t *cite_to_json(const Observation *figure, gboolean quoted)
{
    json_t *object = json_object();
    json_put_text(object, "benchmark", figure->point->benchmark);
    json_put_text(object, "version", figure->point->version);
    json_put(object, "params", params_to_json(figure->point->params));
    json_put_text(object, "metric", figure->metric->name);
    json_put_text(object, "unit", figure->metric->unit);
    json_put(object, "value", json_real(figure->value));
    json_put(object, "id", figure->run->id && figure->id ? json_integer(figure->id) : json_null());
    json_put(object, "quoted", json_boolean(quoted));
    return object;
}

static void add_grounds(json_t *object, const Answer *answer)
{
    json_t *evidence = json_array(), *cites = json_array(), *workings = json_array();
    for (guint i = 0; i < answer->evidence->len; i++) {
        const Statement *row = &g_array_index(answer->evidence, Statement, i);
        json_array_append_new(evidence, json_pack("{s:s,s:s,s:f}", "label", row->label, "text",
                                                  row->text, "value", figure_round(row->value)));
    }
    g_autofree gboolean *quoted = answer_quoted_cites(answer);
    for (guint i = 0; i < answer->cites->len; i++)
        json_array_append_new(cites, cite_to_json(answer->cites->pdata[i], quoted[i]));
    for (guint i = 0; i < answer->workings->len; i++) {
        const Working *working = &g_array_index(answer->workings, Working, i);
        if (!working->text)
            continue;
        json_array_append_new(
            workings, json_pack("{s:s,s:s}", "text", working->text, "formula", working->formula));
    }
    json_put(object, "evidence", evidence);
    json_put(object, "cites", cites);
    json_put(object, "workings", workings);
}

static json_t *answer_to_json(const Answer *answer)
{
    json_t *object = json_object(), *figures = json_array(), *conclusions = json_object();
    for (guint i = 0; i < answer->derived->len; i++)
        json_array_append_new(figures,
                              derived_to_json(&g_array_index(answer->derived, DerivedFigure, i)));
    for (guint i = 0; i < answer->conclusions->len; i++) {
        const Statement *conclusion = &g_array_index(answer->conclusions, Statement, i);
        json_put_text(conclusions, conclusion->label, conclusion->text);
    }
    json_put_text(object, "subject", answer->subject->name);
    json_put_text(object, "text", answer->text->str);
    json_put_text(object, "advice", answer->advice->str);
    json_put_text(object, "method", answer->method->str);
    json_put(object, "conclusions", conclusions);
    add_grounds(object, answer);
    json_put(object, "figures", figures);
    json_put(object, "missing", texts_to_json(answer->missing));
    return object;
}

static json_t *table_to_json(const Across *across)
{
    json_t *subjects = json_array(), *rows = json_array();
    for (guint c = 0; c < across->columns->len; c++)
        json_array_append_new(
            subjects, json_string(((const Answer *)across->columns->pdata[c])->subject->name));
    for (guint r = 0; r < across->labels->len; r++) {
        const char *label = across->labels->pdata[r];
        json_t *cells = json_array();
        for (guint c = 0; c < across->columns->len; c++) {
            const Answer *answer = across->columns->pdata[c];
            const Statement *cell = statement_find(answer->evidence, label);
            json_array_append_new(cells, cell ? json_string(cell->text) : json_null());
        }
        json_array_append_new(rows, json_pack("{s:s,s:o}", "label", label, "cells", cells));
    }
    return json_pack("{s:o,s:o}", "subjects", subjects, "rows", rows);
}

static json_t *question_to_json(const AnsweredQuestion *question, gsize number)
{
    json_t *object = json_object(), *answers = json_array();
    for (guint i = 0; i < question->answers->len; i++)
        json_array_append_new(answers, answer_to_json(question->answers->pdata[i]));
    g_autoptr(Across) across = across_new(question);
    json_put(object, "number", count_to_json(number));
    json_put_text(object, "question", question->text);
    json_put(object, "answers", answers);
    json_put(object, "table", table_to_json(across));
    json_put_text(object, "comparison", across->sentence->str);
    return object;
}

static json_t *report_to_json(const Report *report)
{
    json_t *reply = json_object(), *subjects = json_array(), *questions = json_array();
    for (guint i = 0; i < report->subjects->len; i++)
        json_array_append_new(subjects, subject_to_json(report->subjects->pdata[i]));
    for (guint i = 0; i < report->questions->len; i++)
        json_array_append_new(
            questions,
            question_to_json(&g_array_index(report->questions, AnsweredQuestion, i), i + 1));
    json_put(reply, "subjects", subjects);
    json_put(reply, "questions", questions);
    add_caveats(reply, &report->caveats, NULL);
    return reply;
}

json_t *answer_report(ObservationSource *source, const Arguments *arguments, GError **error)
{
    gboolean by_device;
    if (!read_by_device(arguments, &by_device, error))
        return NULL;
    g_autoptr(Filter) filter = filter_parse(arguments, error);
    g_autoptr(Report) report = filter ? report_build(source, filter, by_device, error) : NULL;
    return report ? report_to_json(report) : NULL;
}
