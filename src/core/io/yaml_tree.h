/* A YAML document as a tree of scalars, lists and maps, parsed with libyaml. Each node is a YamlTree. */
#pragma once

#include "core/base/error.h"

constexpr size_t YAML_MAX_FILE_BYTES = 1 << 20;
constexpr size_t YAML_MAX_DEPTH = 16;

typedef enum YamlKind { YAML_SCALAR, YAML_LIST, YAML_MAP } YamlKind;

/* All strings are interned, so they outlive the tree. */
typedef struct YamlTree {
    YamlKind kind;
    const char *key;      /* the node's key in its parent map; otherwise "" */
    const char *text;     /* a scalar's value; "" for a list, a map or an omitted value */
    const char *location; /* "FILE:LINE", for messages */
    GPtrArray *children;  /* of YamlTree, owned; empty for a scalar */
    bool is_quoted;       /* a scalar in single or double quotes */
    bool is_aliased;      /* the node is a child of the root, and an alias refers to its anchor */
} YamlTree;

/* Returns a node of `kind` with the given `text` and `location`, and no key or children. The caller frees it. */
YamlTree *yaml_tree_new(YamlKind kind, const char *text, const char *location);
void yaml_tree_free(YamlTree *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(YamlTree, yaml_tree_free)

/* Parses `text` into `*root`, which the caller frees. A node's location is `source_name`, followed by ":LINE" if
   `has_line_numbers`. Expands merge keys (<<). Rejects a duplicate key and a second document. */
[[nodiscard]] Status yaml_tree_parse(const char *text, const char *source_name, bool has_line_numbers, YamlTree **root,
                                     Error *err);

/* Returns the member `key` of `map`, matched case-insensitively; nullptr if there is none or `map` is nullptr. */
YamlTree *yaml_tree_find_member(const YamlTree *map, const char *key);
/* Gives `node` its own copy of the children that it shares with its aliases, so that they can be modified. */
void yaml_tree_unshare_children(YamlTree *node);
/* Adds `value` to `map` under `key`, replacing any member with that key. Takes ownership of `value`. */
void yaml_tree_set_member(YamlTree *map, const char *key, YamlTree *value);

/* Returns the child of `node` at `index`, which is less than node->children->len. */
static inline YamlTree *yaml_tree_get_child(const YamlTree *node, size_t index)
{
    return node->children->pdata[index];
}

/* Returns the length of `node` if it is a list. Any other node counts as a list of one element. */
static inline size_t yaml_tree_count_elements(const YamlTree *node)
{
    return node->kind == YAML_LIST ? node->children->len : 1;
}

/* Returns the element of `node` at `index` if it is a list, and otherwise `node` itself. */
static inline const YamlTree *yaml_tree_get_element(const YamlTree *node, size_t index)
{
    return node->kind == YAML_LIST ? yaml_tree_get_child(node, index) : node;
}

/* Rejects `node` unless it is a non-empty scalar. `name` identifies the value in the message. */
[[nodiscard]] Status yaml_tree_require_scalar(const YamlTree *node, const char *name, Error *err);
/* Rejects `node` unless it is a map whose keys are all in `valid_keys`, a non-empty, nullptr-terminated list. */
[[nodiscard]] Status yaml_tree_require_map(const YamlTree *node, const char *const *valid_keys, Error *err);
