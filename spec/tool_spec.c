#include "spec/tool_spec.h"

#include "base/error.h"
#include "base/text.h"
#include "base/wire.h"
#include "catalogue/tool.h"

enum { TOOL, PARAMS, OTHERWISE, CONSTRAINTS, KEY_COUNT };
static const char *const KEYS[] = {"tool", "params", "otherwise", "constraints", NULL};

gboolean is_tool_entry(const Node *entry)
{
    return node_member(entry, KEYS[TOOL]) != NULL;
}

static const Pb__Tool *find_tool(const GPtrArray *tools, const char *name, GError **error)
{
    g_autofree const char **names = g_new0(const char *, tools->len + 1);
    for (guint i = 0; i < tools->len; i++)
        names[i] = ((const Pb__Tool *)tools->pdata[i])->name;
    if (tools->len == 0) {
        fail(error, ERROR_INPUT,
             "%s is not declared on any target; `gpufarm-agent`, `gpufarm up` and `gpufarm run` "
             "take --tool",
             name);
        return NULL;
    }
    int index = text_lookup("tool", name, names, error);
    return index < 0 ? NULL : tools->pdata[index];
}

/* It stands for a tool that no host declares, so that each is named as left out. */
static const Pb__Tool *undeclared_tool(Arena *arena, const char *name)
{
    Pb__Tool *tool = wire_new(arena, &pb__tool__descriptor);
    tool->name = (char *)name;
    tool->all_cards = TRUE;
    return tool;
}

gboolean tool_spec_read(Arena *arena, const Node *entry, const GPtrArray *declared, ToolEntry *read,
                        GError **error)
{
    const Node *values[KEY_COUNT];
    if (!node_read_map(entry, "key", KEYS, values, error))
        return FALSE;
    const Node *name = values[TOOL], *otherwise = values[OTHERWISE];
    if (!node_check(name, KEYS[TOOL], tool_check_name, error))
        return FALSE;
    if (otherwise && !node_expect(otherwise, NODE_SCALAR, KEYS[OTHERWISE], error))
        return FALSE;
    if (otherwise && values[CONSTRAINTS])
        return node_fail(entry, error, "an entry with otherwise takes no constraints");
    *read = (ToolEntry){.params = values[PARAMS], .otherwise = otherwise ? otherwise->text : NULL};
    const Pb__Tool *tool = find_tool(declared, name->text, otherwise ? NULL : error);
    if (otherwise && (!tool || !tool->all_cards)) {
        tool = undeclared_tool(arena, name->text);
        read->params = NULL;
    }
    read->benchmark = tool ? tool_benchmark(arena, tool, error) : NULL;
    return read->benchmark || node_blame(name, error);
}
