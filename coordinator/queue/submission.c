#include "coordinator/queue/submission.h"

#include "base/arguments_json.h"

Submission *submission_new(const char *source)
{
    Submission *submission = g_new(Submission, 1);
    *submission = (Submission){{g_strdup(source)}, arguments_new()};
    return submission;
}

void submission_free(Submission *submission)
{
    g_free((char *)submission->spec.source);
    spec_text_clear(&submission->spec);
    arguments_free(submission->options);
    g_free(submission);
}

static void put_file(gpointer name, gpointer text, gpointer object)
{
    json_put_text(json_member(object, "files", json_object), name, text);
}

static json_t *to_json(const Submission *submission)
{
    const SpecText *spec = &submission->spec;
    json_t *object = json_object();
    json_put_text(object, "source", spec->source);
    if (spec->text) {
        g_autofree char *encoded =
            g_base64_encode(g_bytes_get_data(spec->text, NULL), g_bytes_get_size(spec->text));
        json_put_text(object, "text", encoded);
    }
    if (spec->files)
        g_hash_table_foreach(spec->files, put_file, object);
    json_put(object, "options", arguments_to_json(submission->options));
    return object;
}

char *submission_to_text(const Submission *submission)
{
    g_autoptr(json_t) object = to_json(submission);
    return json_to_text(object);
}

Submission *submission_from_text(const char *stored)
{
    g_autoptr(json_t) object = json_loads(stored, 0, NULL);
    Submission *submission = g_new(Submission, 1);
    *submission = (Submission){{g_strdup(json_text_at(object, "source"))},
                               arguments_from_json(json_object_get(object, "options"))};
    const char *encoded = json_text_at(object, "text");
    if (encoded) {
        gsize size;
        guchar *data = g_base64_decode(encoded, &size);
        submission->spec.text = g_bytes_new_take(data, size);
    }
    const char *name;
    const json_t *text;
    json_object_foreach (json_object_get(object, "files"), name, text)
        spec_text_add_file(&submission->spec, name, json_string_value(text),
                           json_string_length(text), NULL);
    return submission;
}

char *submission_hash(const Submission *submission)
{
    g_autoptr(json_t) object = to_json(submission);
    g_autofree char *name = g_path_get_basename(submission->spec.source);
    json_put_text(object, "source", name);
    json_put(object, "base_job", json_integer(submission->base_job));
    json_put_text(object, "tolerance", submission->tolerance);
    g_autofree char *text = json_to_key(object);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

json_t *submission_describe(const Submission *submission)
{
    const SpecText *spec = &submission->spec;
    g_autoptr(GBytes) yaml = spec_yaml(spec, NULL);
    g_autofree char *text =
        yaml ? g_utf8_make_valid(g_bytes_get_data(yaml, NULL), (gssize)g_bytes_get_size(yaml))
             : NULL;
    json_t *object = to_json(submission);
    json_put_text(object, "text", text);
    json_put(object, "built_in", json_boolean(!spec->text));
    json_member(object, "files", json_object);
    return object;
}
