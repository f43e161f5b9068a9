#include "data/corpus/reader/pdtb_senses.h"

#include "data/corpus/reader/name_list.h"

static const struct {
    const char *parent;
    StringList subtypes;
} HIERARCHY[] = {
    {"Comparison", STRING_LIST("Concession", "Concession+SpeechAct", "Contrast", "Similarity", "Pragmatic concession",
                               "Pragmatic contrast")},
    {"Comparison.Concession", STRING_LIST("Arg1-as-denier", "Arg2-as-denier", "Contra-expectation", "Expectation")},
    {"Comparison.Concession+SpeechAct", STRING_LIST("Arg2-as-denier+SpeechAct")},
    {"Comparison.Contrast", STRING_LIST("Juxtaposition", "Opposition")},
    {"Contingency", STRING_LIST("Cause", "Cause+Belief", "Cause+SpeechAct", "Condition", "Condition+SpeechAct",
                                "Negative-cause", "Negative-condition", "Negative-condition+SpeechAct",
                                "Pragmatic cause", "Pragmatic condition", "Purpose")},
    {"Contingency.Cause", STRING_LIST("Reason", "Result", "NegResult")},
    {"Contingency.Cause+Belief", STRING_LIST("Reason+Belief", "Result+Belief")},
    {"Contingency.Cause+SpeechAct", STRING_LIST("Reason+SpeechAct", "Result+SpeechAct")},
    {"Contingency.Condition", STRING_LIST("Arg1-as-cond", "Arg2-as-cond", "Factual past", "Factual present", "General",
                                          "Hypothetical", "Unreal past", "Unreal present")},
    {"Contingency.Negative-condition", STRING_LIST("Arg1-as-negCond", "Arg2-as-negCond")},
    {"Contingency.Pragmatic cause", STRING_LIST("Justification")},
    {"Contingency.Pragmatic condition", STRING_LIST("Implicit assertion", "Relevance")},
    {"Contingency.Purpose", STRING_LIST("Arg1-as-goal", "Arg2-as-goal")},
    {"Expansion", STRING_LIST("Alternative", "Conjunction", "Disjunction", "EntRel", "Equivalence", "Exception",
                              "Instantiation", "Level-of-detail", "List", "Manner", "Restatement", "Substitution")},
    {"Expansion.Alternative", STRING_LIST("Chosen alternative", "Conjunctive", "Disjunctive")},
    {"Expansion.Exception", STRING_LIST("Arg1-as-except", "Arg1-as-excpt", "Arg2-as-except", "Arg2-as-excpt")},
    {"Expansion.Instantiation", STRING_LIST("Arg1-as-instance", "Arg2-as-instance")},
    {"Expansion.Level-of-detail", STRING_LIST("Arg1-as-detail", "Arg2-as-detail")},
    {"Expansion.Manner", STRING_LIST("Arg1-as-manner", "Arg2-as-manner")},
    {"Expansion.Restatement", STRING_LIST("Generalization", "Specification")},
    {"Expansion.Substitution", STRING_LIST("Arg1-as-subst", "Arg2-as-subst")},
    {"Temporal", STRING_LIST("Asynchronous", "Synchronous", "Synchrony")},
    {"Temporal.Asynchronous", STRING_LIST("Precedence", "Succession")},
};

StringList pdtb_senses_list_subtypes()
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, nullptr, true);
    for (size_t i = 0; i < G_N_ELEMENTS(HIERARCHY); i++)
        for (StringList name = HIERARCHY[i].subtypes; *name; name++)
            g_ptr_array_add(names, (char *)*name);
    return string_list_intern((StringList)names->pdata);
}

const char *pdtb_senses_find_parent(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(HIERARCHY); i++)
        if (name_list_find_name(HIERARCHY[i].subtypes, name))
            return HIERARCHY[i].parent;
    return nullptr;
}
