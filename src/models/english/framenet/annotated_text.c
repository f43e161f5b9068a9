#include "models/english/framenet/annotated_text.h"

#include <string.h>

constexpr size_t MAX_FRAME_NAME_BYTES = 200;

static void clear_sentence(void *element)
{
    AnnotatedSentence *sentence = element;
    g_array_unref(sentence->targets);
    g_array_unref(sentence->pos_tags);
}

AnnotatedText *annotated_text_new()
{
    AnnotatedText *text = g_new0(AnnotatedText, 1);
    text->sentences = g_array_new(false, false, sizeof(AnnotatedSentence));
    text->strings = g_string_chunk_new(1 << 16);
    g_array_set_clear_func(text->sentences, clear_sentence);
    return text;
}

void annotated_text_free(AnnotatedText *text)
{
    if (!text)
        return;
    g_array_unref(text->sentences);
    g_string_chunk_free(text->strings);
    g_free(text);
}

AnnotatedSentence *annotated_text_add_sentence(AnnotatedText *text, const char *sentence)
{
    AnnotatedSentence added = {.text = g_string_chunk_insert(text->strings, sentence),
                               .targets = g_array_new(false, false, sizeof(SpanAnnotation)),
                               .pos_tags = g_array_new(false, false, sizeof(SpanAnnotation))};
    g_array_append_val(text->sentences, added);
    return annotated_text_get_sentence(text, text->sentences->len - 1);
}

Status annotated_text_add_target(AnnotatedText *text, SpanAnnotation target, Error *err)
{
    size_t length = 0;
    while ((unsigned char)target.label[length] > ' ')
        length++;
    if (length == 0 || length > MAX_FRAME_NAME_BYTES || target.label[length])
        return INPUT_ERROR(err, "a frame name must be one word of at most %zu bytes; use the unmodified file",
                           MAX_FRAME_NAME_BYTES);
    target.label = g_string_chunk_insert_const(text->strings, target.label);
    target.unit_name = target.unit_name ? g_string_chunk_insert_const(text->strings, target.unit_name) : nullptr;
    g_array_append_val(annotated_text_get_sentence(text, text->sentences->len - 1)->targets, target);
    return STATUS_OK;
}

static int compare_by_span_and_label(const void *left, const void *right)
{
    const SpanAnnotation *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end < b->end ? -1 : 1;
    return strcmp(a->label, b->label);
}

void annotated_text_sort_targets(AnnotatedText *text)
{
    for (size_t sentence_index = 0; sentence_index < text->sentences->len; sentence_index++) {
        GArray *array = annotated_text_get_sentence(text, sentence_index)->targets;
        g_array_sort(array, compare_by_span_and_label);
        SpanAnnotation *targets = (SpanAnnotation *)array->data;
        size_t unique_count = 0;
        for (size_t i = 0; i < array->len; i++)
            if (unique_count == 0 || compare_by_span_and_label(&targets[unique_count - 1], &targets[i]) != 0)
                targets[unique_count++] = targets[i];
        g_array_set_size(array, unique_count);
    }
}
