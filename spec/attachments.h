/* The files that a spec names: what they are for, and how a reader gets those that come by hash. */
#pragma once

#include "catalogue/attachments.h"
#include "spec/spec.h"
#include "spec/yaml_tree.h"

/* The argument that stands for such a file. It reads SHA256:SIZE:NAME, with the name as the spec
 * writes it. */
#define ATTACHMENT_ARGUMENT "attachment"

typedef enum {
    NAMED_SOURCE, /* its text comes with the spec */
    NAMED_FILE,
    NAMED_INCLUDE_FOLDER,
} NamedKind;

/* The nodes that name files of that kind, as far as the spec is well formed. */
GPtrArray *spec_list_named(Arena *arena, const SpecText *given, NamedKind kind);

/* What one kernel has under `file` and `include`. Both end with NULL. */
typedef struct {
    const Node **files, **folders;
} SourceLists;

/* Those of each entry, and of its check. */
GArray *spec_list_sources(Arena *arena, const SpecText *given);

/* PTX or a cubin, by its name. */
gboolean names_a_binary(const Node *name);

/* The file that this scalar names. One from outside the spec's folder goes by the last part of its
 * path. */
Pb__Attachment *spec_attachment(Arena *arena, const SpecText *given, const Node *name,
                                GError **error);
