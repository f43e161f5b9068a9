#include "models/english/tagger/inflection.h"

#include <glib.h>
#include <string.h>

/* Each entry is " LEMMA:FORM,FORM". A verb's entry also applies after a prefix: undertake, foresee. */
static const char IRREGULAR_VERBS[] =
    " arise:arose,arisen awake:awoke,awoken be:am,is,are,was,were,been,'m,'re,'s bear:bore,borne,born beat:beaten"
    " begin:began,begun bend:bent bid:bade,bidden bind:bound bite:bit,bitten bleed:bled blow:blew,blown"
    " break:broke,broken breed:bred bring:brought build:built burn:burnt buy:bought can:ca,could catch:caught"
    " choose:chose,chosen cling:clung come:came creep:crept deal:dealt dig:dug dive:dove do:did,done draw:drew,drawn"
    " dream:dreamt drink:drank,drunk drive:drove,driven dwell:dwelt eat:ate,eaten fall:fell,fallen feed:fed"
    " feel:felt fight:fought find:found flee:fled fling:flung fly:flew,flown forsake:forsook,forsaken"
    " freeze:froze,frozen get:got,gotten give:gave,given go:went,gone grind:ground grow:grew,grown hang:hung"
    " have:has,had,'ve hear:heard hide:hid,hidden hold:held keep:kept kneel:knelt know:knew,known lay:laid lead:led"
    " lean:leant leap:leapt learn:learnt leave:left lend:lent lie:lay,lain light:lit lose:lost make:made mean:meant"
    " meet:met pay:paid plead:pled prove:proven ride:rode,ridden ring:rang,rung rise:rose,risen run:ran say:said"
    " see:saw,seen seek:sought sell:sold send:sent sew:sewn shake:shook,shaken shine:shone shoot:shot show:shown"
    " shrink:shrank,shrunk sing:sang,sung sink:sank,sunk sit:sat slay:slew,slain sleep:slept slide:slid sling:slung"
    " slink:slunk smell:smelt sneak:snuck sow:sown speak:spoke,spoken speed:sped spell:spelt spend:spent spill:spilt"
    " spin:spun spit:spat spoil:spoilt spring:sprang,sprung stand:stood steal:stole,stolen stick:stuck sting:stung"
    " stink:stank,stunk strew:strewn stride:strode strike:struck,stricken string:strung strive:strove,striven"
    " swear:swore,sworn sweep:swept swell:swollen swim:swam,swum swing:swung take:took,taken teach:taught"
    " tear:tore,torn tell:told think:thought throw:threw,thrown tread:trod,trodden wake:woke,woken wear:wore,worn"
    " weave:wove,woven weep:wept win:won wind:wound wring:wrung write:wrote,written ";
static const char IRREGULAR_NOUNS[] =
    " bacterium:bacteria child:children criterion:criteria foot:feet fungus:fungi goose:geese index:indices"
    " medium:media millennium:millennia mouse:mice nucleus:nuclei ox:oxen phenomenon:phenomena stimulus:stimuli"
    " tooth:teeth ";
static const char IRREGULAR_ADJECTIVES[] = " bad:worse,worst far:farther,farthest,furthest good:better,best ";
static const char *const VERB_PREFIXES[] = {"",     "be", "for", "fore",  "mis", "out",
                                            "over", "re", "un",  "under", "up",  "with"};

typedef struct FormGenerator {
    const char *lemma;
    size_t lemma_length; /* in bytes */
    InflectionVisitor *visit;
    void *context;
} FormGenerator;

/* Emits the lemma without its last `removed_length` letters, followed by `infix` and `suffix`. */
static void emit_form(const FormGenerator *generator, size_t removed_length, const char *infix, const char *suffix,
                      Inflection inflection)
{
    g_autofree char *stem = g_strndup(generator->lemma, generator->lemma_length - removed_length);
    g_autofree char *form = g_strconcat(stem, infix, suffix, nullptr);
    generator->visit(generator->context, form, inflection);
}

/* Emits the forms that `table` lists for the lemma without its first `prefix_length` letters. Returns whether `table`
   has such an entry. */
static bool emit_irregular_forms(const FormGenerator *generator, size_t prefix_length, const char *table,
                                 Inflection inflection)
{
    g_autofree char *key = g_strconcat(" ", generator->lemma + prefix_length, ":", nullptr);
    const char *cursor = strstr(table, key);
    if (!cursor)
        return false;
    for (cursor += strlen(key) - 1; *cursor != ' '; cursor += 1 + strcspn(cursor + 1, ", ")) {
        g_autofree char *form = g_strndup(cursor + 1, strcspn(cursor + 1, ", "));
        emit_form(generator, generator->lemma_length - prefix_length, "", form, inflection);
    }
    return true;
}

static bool has_suffix(const FormGenerator *generator, const char *suffix)
{
    return g_str_has_suffix(generator->lemma, suffix);
}

static bool has_penultimate_vowel(const FormGenerator *generator)
{
    return strchr("aeiou", generator->lemma[generator->lemma_length - 2]);
}

static bool has_consonant_y_suffix(const FormGenerator *generator)
{
    return has_suffix(generator, "y") && !has_penultimate_vowel(generator);
}

static void emit_s_forms(const FormGenerator *generator)
{
    bool is_sibilant = has_suffix(generator, "s") || has_suffix(generator, "x") || has_suffix(generator, "z") ||
                       has_suffix(generator, "ch") || has_suffix(generator, "sh");
    if (has_consonant_y_suffix(generator))
        emit_form(generator, 1, "ie", "s", INFLECTION_S);
    else if (is_sibilant || has_suffix(generator, "o"))
        emit_form(generator, 0, "e", "s", INFLECTION_S);
    if ((!is_sibilant && !has_consonant_y_suffix(generator)) || has_suffix(generator, "ch"))
        emit_form(generator, 0, "", "s", INFLECTION_S);
}

/* `suffix` starts with a vowel: -ed, -er, -est or -ing. */
static void emit_vowel_suffix_forms(const FormGenerator *generator, const char *suffix, Inflection inflection)
{
    bool is_ing = inflection == INFLECTION_ING;
    const char *last_letter = generator->lemma + generator->lemma_length - 1;
    if (is_ing && has_suffix(generator, "ie")) {
        emit_form(generator, 2, "y", suffix, inflection);
    } else if (has_suffix(generator, "e")) {
        bool keeps_e =
            is_ing && (has_penultimate_vowel(generator) || generator->lemma_length < 3) && !has_suffix(generator, "ue");
        emit_form(generator, keeps_e ? 0 : 1, "", suffix, inflection);
    } else if (!is_ing && has_consonant_y_suffix(generator)) {
        emit_form(generator, 1, "i", suffix, inflection);
    } else {
        bool may_double = !strchr("aeiouwxy", *last_letter) && has_penultimate_vowel(generator);
        /* A single short syllable always doubles its consonant: "hoping" is not a form of "hop". */
        bool must_double = may_double && strcspn(generator->lemma, "aeiouy") == generator->lemma_length - 2;
        if (may_double)
            emit_form(generator, 0, *last_letter == 'c' ? "k" : last_letter, suffix, inflection);
        if (!must_double)
            emit_form(generator, 0, "", suffix, inflection);
    }
}

static void inflect_noun(const FormGenerator *generator)
{
    static const char *const PLURALS[][2] = {{"man", "men"}, {"sis", "ses"},   {"fe", "ves"},
                                             {"lf", "lves"}, {"eaf", "eaves"}, {"hief", "hieves"}};
    emit_s_forms(generator);
    emit_irregular_forms(generator, 0, IRREGULAR_NOUNS, INFLECTION_S);
    for (size_t i = 0; i < G_N_ELEMENTS(PLURALS); i++)
        if (has_suffix(generator, PLURALS[i][0]))
            emit_form(generator, strlen(PLURALS[i][0]), "", PLURALS[i][1], INFLECTION_S);
}

static void inflect_verb(const FormGenerator *generator)
{
    emit_s_forms(generator);
    emit_vowel_suffix_forms(generator, "ing", INFLECTION_ING);
    if (generator->lemma_length > 2 && strcmp(generator->lemma, "see") != 0) /* excludes "bed" and "seed" */
        emit_vowel_suffix_forms(generator, "ed", INFLECTION_PAST);
    for (size_t i = 0; i < G_N_ELEMENTS(VERB_PREFIXES); i++)
        if (g_str_has_prefix(generator->lemma, VERB_PREFIXES[i]))
            emit_irregular_forms(generator, strlen(VERB_PREFIXES[i]), IRREGULAR_VERBS, INFLECTION_PAST);
}

static void inflect_adjective(const FormGenerator *generator)
{
    if (emit_irregular_forms(generator, 0, IRREGULAR_ADJECTIVES, INFLECTION_DEGREE))
        return;
    emit_vowel_suffix_forms(generator, "er", INFLECTION_DEGREE);
    emit_vowel_suffix_forms(generator, "est", INFLECTION_DEGREE);
}

static void inflect_spelling(const char *lemma, const char *pos_tag, InflectionVisitor *visit, void *context)
{
    FormGenerator generator = {lemma, strlen(lemma), visit, context};
    visit(context, lemma, INFLECTION_NONE);
    if (generator.lemma_length < 2) /* the rules above read the last two letters */
        return;
    if (strcmp(pos_tag, "n") == 0)
        inflect_noun(&generator);
    else if (strcmp(pos_tag, "v") == 0)
        inflect_verb(&generator);
    else if (strcmp(pos_tag, "a") == 0)
        inflect_adjective(&generator);
}

void inflection_generate_forms(const char *lemma, const char *pos_tag, InflectionVisitor *visit, void *context)
{
    /* FrameNet has American spellings and a few British ones. Short words have no variants: "four" is not "for". */
    static const char *const VARIANTS[][2] = {{"ize", "ise"}, {"ise", "ize"}, {"ization", "isation"}, {"yze", "yse"},
                                              {"or", "our"},  {"ter", "tre"}, {"fense", "fence"}};
    inflect_spelling(lemma, pos_tag, visit, context);
    size_t length = strlen(lemma);
    for (size_t i = 0; i < G_N_ELEMENTS(VARIANTS) && length > 4; i++) {
        if (g_str_has_suffix(lemma, VARIANTS[i][0])) {
            g_autofree char *variant =
                g_strdup_printf("%.*s%s", (int)(length - strlen(VARIANTS[i][0])), lemma, VARIANTS[i][1]);
            inflect_spelling(variant, pos_tag, visit, context);
        }
    }
}
