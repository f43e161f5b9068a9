/* Descriptions and citations of the built-in models, the statistical methods and the public corpora. */
#pragma once

/* Returns a noun phrase that describes the built-in model component `name`, with citations, or nullptr. */
const char *citations_describe_component(const char *name);
/* Returns " (AUTHOR, YEAR)" for the stored `name` of a test or correction, or for "replication"; otherwise "". */
const char *citations_format_method(const char *name);
/* Returns "TITLE; AUTHOR, YEAR" if the file or directory `path` has the published name of a corpus, or nullptr. */
const char *citations_identify_corpus(const char *path);
