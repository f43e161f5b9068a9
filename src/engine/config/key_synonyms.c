#include "engine/config/key_synonyms.h"

#include "core/base/string_util.h"

static const struct {
    const char *key;
    StringList synonyms;
} KEY_SYNONYMS[] = {
    {"rate", STRING_LIST("lr", "learning_rate", "learning-rate", "learningrate", "learn_rate", "step_size", "eta")},
    {"max_epochs",
     STRING_LIST("epochs", "epoch", "n_epochs", "num_epochs", "num_train_epochs", "nb_epoch", "max_iter")},
    {"batch",
     STRING_LIST("batch_size", "batchsize", "batch-size", "bs", "train_batch_size", "per_device_train_batch_size")},
    {"hidden", STRING_LIST("hidden_size", "hidden_dim", "hidden_units", "n_hidden", "num_hidden", "units")},
    {"seed", STRING_LIST("seeds", "random_seed", "random_state")},
    {"model", STRING_LIST("models", "architecture")},
    {"patience", STRING_LIST("early_stopping", "early_stop", "early_stopping_patience")},
    {"dropout", STRING_LIST("dropout_rate", "dropout_prob", "drop_rate")},
    {"weight_decay", STRING_LIST("wd", "l2", "decay")},
    {"cost", STRING_LIST("c")},
    {"word_dim", STRING_LIST("embedding_dim", "embedding_size", "emb_dim", "embed_dim")},
    {"folds", STRING_LIST("cv", "k", "kfold", "k_folds", "n_folds", "num_folds", "n_splits")},
    {"time_limit", STRING_LIST("time", "timeout", "walltime", "max_time")},
    {"sweep", STRING_LIST("parameters", "params", "hyperparameters", "grid", "settings")},
    {"vectors", STRING_LIST("embeddings", "embedding", "word_vectors")},
    {"pairs", STRING_LIST("corpus", "dataset")},
    {"sense_column", STRING_LIST("label_column", "target_column")},
    {"doc_column", STRING_LIST("document_column", "group_column")},
    {"classes", STRING_LIST("labels")},
};

const char *key_synonyms_find_key(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KEY_SYNONYMS); i++)
        if (string_list_contains(KEY_SYNONYMS[i].synonyms, name))
            return KEY_SYNONYMS[i].key;
    return nullptr;
}
