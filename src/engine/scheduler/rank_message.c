#include "engine/scheduler/rank_message.h"

#include <string.h>

void rank_message_send(Communicator *communicator, size_t destination_rank, RankMessage message, const GString *payload)
{
    g_autoptr(GString) bytes = g_string_new_len((const char *)&message, sizeof message);
    if (payload)
        g_string_append_len(bytes, payload->str, (gssize)payload->len);
    communicator_send(communicator, destination_rank, bytes->str, bytes->len);
}

void rank_message_send_to_remote_ranks(Communicator *communicator, RankMessage message)
{
    for (size_t rank = COORDINATOR_RANK + 1; rank < communicator_get_rank_count(communicator); rank++)
        rank_message_send(communicator, rank, message, nullptr);
}

bool rank_message_receive(Communicator *communicator, size_t *source_rank, RankMessage *message, GString *payload)
{
    if (!communicator_receive(communicator, source_rank, payload))
        return false;
    memcpy(message, payload->str, sizeof *message);
    g_string_erase(payload, 0, sizeof *message);
    return true;
}
