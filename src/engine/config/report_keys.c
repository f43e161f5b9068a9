/* The top-level keys of a sweep file that affect only its reports: metric, slices and display_names. */
#include <string.h>

#include "core/schema/corpus_description.h"
#include "engine/config/sections.h"

/* In each function, `node` is nullptr if the file has no such key. */

static Status read_metric(SweepMetadata *metadata, const YamlTree *node, Error *err)
{
    if (!node)
        return STATUS_OK;
    TRY(yaml_tree_require_scalar(node, "metric", err));
    if (score_metric_parse_name(node->text, &metadata->metric, err) != STATUS_OK)
        return INPUT_ERROR(err, "%s: %s", node->location, err->message);
    return STATUS_OK;
}

static Status read_slices(SweepMetadata *metadata, const YamlTree *node, Error *err)
{
    for (size_t i = 0; node && i < yaml_tree_count_elements(node); i++) {
        const YamlTree *element = yaml_tree_get_element(node, i);
        TRY(yaml_tree_require_scalar(element, "slices", err));
        if (strpbrk(element->text, "/;=,\t\n"))
            return INPUT_ERROR(err, "%s: slices: \"%s\" is not a column name; write a list such as [genre, length]",
                               element->location, element->text);
        g_autofree char *name = g_ascii_strdown(element->text, -1);
        if (!string_list_contains(metadata->slice_names, name))
            metadata->slice_names = string_list_append(metadata->slice_names, name);
    }
    return STATUS_OK;
}

static Status add_display_name(SweepConfig *config, const YamlTree *node, Error *err)
{
    DisplayNames *display_names = &config->metadata->display_names;
    TRY(yaml_tree_require_scalar(node, node->key, err));
    if (!*node->key || strpbrk(node->key, "\t\n") || strpbrk(node->text, "\t\n"))
        return INPUT_ERROR(err, "%s: display_names: a name and its text must each be one non-empty line without tabs",
                           node->location);
    if (g_str_equal(node->key, POOLED_CORPUS_NAME) || g_str_equal(node->text, POOLED_CORPUS_NAME))
        return INPUT_ERROR(err, "%s: display_names: \"%s\" is reserved for the test over all corpora; use another name",
                           node->location, POOLED_CORPUS_NAME);
    if (string_list_contains(display_names->texts, node->text))
        return INPUT_ERROR(err, "%s: display_names: two names have the text \"%s\"; give each its own", node->location,
                           node->text);
    display_names->names = string_list_append(display_names->names, node->key);
    display_names->texts = string_list_append(display_names->texts, node->text);
    return STATUS_OK;
}

static Status read_display_names(SweepConfig *config, const YamlTree *node, Error *err)
{
    if (node && node->kind != YAML_MAP)
        return INPUT_ERROR(err, "%s: display_names: expected a map, such as {word+frame: Words and frames}",
                           node->location);
    for (size_t i = 0; node && i < node->children->len; i++)
        TRY(add_display_name(config, yaml_tree_get_child(node, i), err));
    return STATUS_OK;
}

Status report_keys_read(SweepConfig *config, const YamlTree *root, Error *err)
{
    TRY(read_metric(config->metadata, yaml_tree_find_member(root, "metric"), err));
    TRY(read_slices(config->metadata, yaml_tree_find_member(root, "slices"), err));
    return read_display_names(config, yaml_tree_find_member(root, "display_names"), err);
}
