#include "core/io/yaml_tree.h"

#include <string.h>
#include <yaml.h>

#include "core/base/suggestion.h"

constexpr size_t MAX_KEY_COUNT = 1000;
constexpr char MERGE_KEY[] = "<<";

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_event_t, yaml_event_delete)

/* Builds the tree from parser events, since libyaml's loader has no depth limit and is quadratic in the depth. */
typedef struct YamlTreeBuilder {
    yaml_parser_t *parser;
    const char *source_name;
    bool has_line_numbers;
    GHashTable *anchors;           /* anchor name -> YamlTree, owned */
    GHashTable *top_level_anchors; /* interned anchor name -> member of the root, borrowed */
} YamlTreeBuilder;

YamlTree *yaml_tree_new(YamlKind kind, const char *text, const char *location)
{
    YamlTree *node = g_new(YamlTree, 1);
    *node = (YamlTree){.kind = kind,
                       .key = "",
                       .text = string_intern(text),
                       .location = string_intern(location),
                       .children = g_ptr_array_new_with_free_func((GDestroyNotify)yaml_tree_free)};
    return node;
}

void yaml_tree_free(YamlTree *node)
{
    if (node)
        g_ptr_array_unref(node->children);
    g_free(node);
}

/* The copy shares the children of `node`, so aliases cannot make the memory use exponential. */
static YamlTree *copy_node_shallow(const YamlTree *node)
{
    g_ptr_array_ref(node->children);
    return g_memdup2(node, sizeof *node);
}

YamlTree *yaml_tree_find_member(const YamlTree *map, const char *key)
{
    for (size_t i = 0; map && i < map->children->len; i++)
        if (g_ascii_strcasecmp(yaml_tree_get_child(map, i)->key, key) == 0)
            return yaml_tree_get_child(map, i);
    return nullptr;
}

void yaml_tree_unshare_children(YamlTree *node)
{
    g_autoptr(GPtrArray) shared_children = node->children;
    node->children = g_ptr_array_new_with_free_func((GDestroyNotify)yaml_tree_free);
    for (size_t i = 0; i < shared_children->len; i++)
        g_ptr_array_add(node->children, copy_node_shallow(shared_children->pdata[i]));
}

void yaml_tree_set_member(YamlTree *map, const char *key, YamlTree *value)
{
    value->key = string_intern(key);
    g_ptr_array_remove(map->children, yaml_tree_find_member(map, key));
    g_ptr_array_add(map->children, value);
}

static const char *format_location(const YamlTreeBuilder *builder, yaml_mark_t mark)
{
    if (!builder->has_line_numbers)
        return builder->source_name;
    return string_intern_printf("%s:%zu", builder->source_name, mark.line + 1);
}

/* Replaces `event` with the next one. */
static Status read_event(YamlTreeBuilder *builder, yaml_event_t *event, Error *err)
{
    yaml_parser_t *parser = builder->parser;
    yaml_event_delete(event);
    if (yaml_parser_parse(parser, event))
        return STATUS_OK;
    const char *location =
        parser->error == YAML_READER_ERROR ? builder->source_name : format_location(builder, parser->problem_mark);
    return INPUT_ERROR(err,
                       "%s: invalid YAML (%s); write \"key: value\", indent with spaces instead of tabs, close each "
                       "bracket, and quote a value that contains special characters",
                       location, parser->problem);
}

static Status check_new_key(const YamlTree *map, const YamlTree *key, Error *err)
{
    if (!*key->text)
        return INPUT_ERROR(err, "%s: a key must be a non-empty scalar; if the braces are part of a value, quote it",
                           key->location);
    if (yaml_tree_find_member(map, key->text))
        return INPUT_ERROR(err, "%s: duplicate key \"%s\"; keep one, and use a list for several values", key->location,
                           key->text);
    if (map->children->len == MAX_KEY_COUNT)
        return INPUT_ERROR(err, "%s: the map exceeds the limit of %zu keys", key->location, MAX_KEY_COUNT);
    return STATUS_OK;
}

/* Adds to `map` the members of `sources`, a map or a list of maps, whose keys it does not have yet. */
static Status merge_members(YamlTree *map, const YamlTree *sources, Error *err)
{
    for (size_t i = 0; i < yaml_tree_count_elements(sources); i++) {
        const YamlTree *source = yaml_tree_get_element(sources, i);
        if (source->kind != YAML_MAP)
            return INPUT_ERROR(err, "%s: the merge key << requires a map or a list of maps; write \"<<: *NAME\"",
                               sources->location);
        for (size_t k = 0; k < source->children->len; k++) {
            const YamlTree *member = yaml_tree_get_child(source, k);
            if (map->children->len > MAX_KEY_COUNT)
                return INPUT_ERROR(err, "%s: the map exceeds the limit of %zu keys", sources->location, MAX_KEY_COUNT);
            if (!yaml_tree_find_member(map, member->key))
                g_ptr_array_add(map->children, copy_node_shallow(member));
        }
    }
    return STATUS_OK;
}

static Status expand_merge_key(YamlTree *map, Error *err)
{
    guint member_index;
    if (!g_ptr_array_find(map->children, yaml_tree_find_member(map, MERGE_KEY), &member_index))
        return STATUS_OK;
    g_autoptr(YamlTree) sources = g_ptr_array_steal_index(map->children, member_index);
    return merge_members(map, sources, err);
}

/* Returns the anchor that `event` defines, or nullptr. */
static const char *get_anchor(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return (const char *)event->data.scalar.anchor;
    if (event->type == YAML_SEQUENCE_START_EVENT)
        return (const char *)event->data.sequence_start.anchor;
    return event->type == YAML_MAPPING_START_EVENT ? (const char *)event->data.mapping_start.anchor : nullptr;
}

/* Reads the node that starts with `event` into `*node`, which the caller frees, also after a failure. */
static Status read_node(YamlTreeBuilder *builder, const yaml_event_t *event, size_t depth, YamlTree **node, Error *err);

static Status read_children(YamlTreeBuilder *builder, YamlTree *parent, size_t depth, Error *err)
{
    g_auto(yaml_event_t) event = {};
    for (;;) {
        TRY(read_event(builder, &event, err));
        if (event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT)
            return expand_merge_key(parent, err);
        g_autoptr(YamlTree) key = nullptr, child = nullptr;
        if (parent->kind == YAML_MAP) {
            TRY(read_node(builder, &event, depth, &key, err));
            TRY(check_new_key(parent, key, err));
            TRY(read_event(builder, &event, err));
        }
        TRY(read_node(builder, &event, depth, &child, err));
        child->key = key ? key->text : "";
        child->location = key ? key->location : child->location;
        if (depth == 1 && get_anchor(&event) && strcmp(child->key, MERGE_KEY) != 0)
            g_hash_table_insert(builder->top_level_anchors, (char *)string_intern(get_anchor(&event)), child);
        g_ptr_array_add(parent->children, g_steal_pointer(&child));
    }
}

static Status read_node(YamlTreeBuilder *builder, const yaml_event_t *event, size_t depth, YamlTree **node, Error *err)
{
    const char *location = format_location(builder, event->start_mark);
    if (event->type == YAML_ALIAS_EVENT) {
        const YamlTree *target = g_hash_table_lookup(builder->anchors, event->data.alias.anchor);
        if (!target)
            return INPUT_ERROR(err, "%s: no anchor &%s precedes this alias; quote the value if it is a string",
                               location, event->data.alias.anchor);
        *node = copy_node_shallow(target);
        YamlTree *top_level_member = g_hash_table_lookup(builder->top_level_anchors, event->data.alias.anchor);
        if (top_level_member)
            top_level_member->is_aliased = true;
        return STATUS_OK;
    }
    if (event->type == YAML_SCALAR_EVENT) {
        *node = yaml_tree_new(YAML_SCALAR, (const char *)event->data.scalar.value, location);
        (*node)->is_quoted = event->data.scalar.style == YAML_SINGLE_QUOTED_SCALAR_STYLE ||
                             event->data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    } else {
        if (depth == YAML_MAX_DEPTH)
            return INPUT_ERROR(err, "%s: the nesting depth of lists and maps exceeds the limit of %zu", location,
                               YAML_MAX_DEPTH);
        bool is_list = event->type == YAML_SEQUENCE_START_EVENT;
        *node = yaml_tree_new(is_list ? YAML_LIST : YAML_MAP, "", location);
        TRY(read_children(builder, *node, depth + 1, err));
    }
    if (get_anchor(event))
        g_hash_table_insert(builder->anchors, g_strdup(get_anchor(event)), copy_node_shallow(*node));
    return STATUS_OK;
}

Status yaml_tree_parse(const char *text, const char *source_name, bool has_line_numbers, YamlTree **root, Error *err)
{
    g_auto(yaml_parser_t) parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    g_autoptr(GHashTable) anchors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)yaml_tree_free);
    g_autoptr(GHashTable) top_level_anchors = g_hash_table_new(g_str_hash, g_str_equal);
    YamlTreeBuilder builder = {&parser, source_name, has_line_numbers, anchors, top_level_anchors};
    g_auto(yaml_event_t) event = {};
    g_autoptr(YamlTree) first_document = nullptr;
    while (event.type != YAML_STREAM_END_EVENT) {
        TRY(read_event(&builder, &event, err));
        if (event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        g_autoptr(YamlTree) document = nullptr;
        TRY(read_event(&builder, &event, err));
        TRY(read_node(&builder, &event, 0, &document, err));
        if (!first_document)
            first_document = g_steal_pointer(&document);
        else if (document->kind != YAML_SCALAR || *document->text)
            return INPUT_ERROR(err, "%s: a second YAML document starts here; remove the \"---\" above it",
                               document->location);
    }
    *root = first_document ? g_steal_pointer(&first_document)
                           : yaml_tree_new(YAML_SCALAR, "", format_location(&builder, (yaml_mark_t){}));
    return STATUS_OK;
}

Status yaml_tree_require_scalar(const YamlTree *node, const char *name, Error *err)
{
    if (node->kind != YAML_SCALAR)
        return INPUT_ERROR(err, "%s: %s is a %s; specify a single value", node->location, name,
                           node->kind == YAML_LIST ? "list" : "map");
    if (!*node->text)
        return INPUT_ERROR(err, "%s: %s has no value; specify one, or remove the line", node->location, name);
    return STATUS_OK;
}

Status yaml_tree_require_map(const YamlTree *node, const char *const *valid_keys, Error *err)
{
    if (node->kind != YAML_MAP)
        return INPUT_ERROR(err,
                           "%s: %s must be a map; write \"key: value\" lines, such as \"%s: ...\", with a space after "
                           "the colon",
                           node->location, *node->key ? node->key : "the file", valid_keys[0]);
    for (size_t i = 0; i < node->children->len; i++) {
        const YamlTree *member = yaml_tree_get_child(node, i);
        const char *nearest_key = string_find_nearest(member->key, valid_keys);
        if (g_ascii_strcasecmp(nearest_key, member->key) != 0)
            return INPUT_ERROR(err, "%s: \"%s\" is not a key%s%s; %s", member->location, member->key,
                               *node->key ? " of " : "", node->key, suggestion_format_hint(member->key, valid_keys));
    }
    return STATUS_OK;
}
