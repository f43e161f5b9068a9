/* Validates the labels in a corpus file against the classes, and converts them to their canonical spelling. */
#pragma once

#include "core/base/string_util.h"

typedef struct SenseResolver SenseResolver;

/* Returns a resolver for the interned list `classes`, or for PDTB's hierarchy if it is nullptr. If `accepts_any_class`,
 * `classes` is ignored and the first level of each label becomes a class. The caller frees it. */
SenseResolver *sense_resolver_new(StringList classes, bool accepts_any_class);
void sense_resolver_free(SenseResolver *resolver);

/* Returns the valid classes, interned. They do not include those that `accepts_any_class` added. */
StringList sense_resolver_get_classes(const SenseResolver *resolver);
/* Returns whether the top level of the first sense in `labels` is a valid class. */
bool sense_resolver_has_class(const SenseResolver *resolver, const char *labels);
/* Returns the distinct valid senses in `labels`, separated by ";", or "" if there is none. The result is valid until
   the next call. An unknown label is recorded with its location, `file` and `line`. If `may_omit_class`, a PDTB subtype
   such as "result" stands for its complete sense. */
const char *sense_resolver_resolve_labels(SenseResolver *resolver, const char *labels, bool may_omit_class,
                                          const char *file, size_t line);
/* Logs a notice for each unknown label, with its first location and the nearest valid name. */
void sense_resolver_log_unknown_labels(const SenseResolver *resolver);
/* Returns the first unknown classes, separated by commas. The caller frees the result with g_free. */
char *sense_resolver_list_unknown_classes(const SenseResolver *resolver);
/* Returns whether every label that was recognised omitted its class. */
bool sense_resolver_has_only_subtypes(const SenseResolver *resolver);
