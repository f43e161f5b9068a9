/* Memory that will soon be read. kernels.multiply is limited by arithmetic, so it prefetches from a queue at little
   cost, and the memory-bound loop that follows finds its operands in the cache. */
#pragma once

typedef struct PrefetchRange {
    const float *start, *end;
} PrefetchRange;

/* A view of the ranges that have not been prefetched yet. */
typedef struct PrefetchQueue PrefetchQueue;
struct PrefetchQueue {
    PrefetchRange *head, *end;
    PrefetchQueue *next; /* is served once this queue is empty; may be nullptr */
};
