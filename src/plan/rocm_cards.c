#include "plan/rocm_cards.h"

#include "base/log.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static bool has_flag(const struct rocm_card *card, const char *flag)
{
    return json_is_true(json_at(card->rules, flag));
}

bool rocm_card_is_supported(const json_t *table, const char *gfx)
{
    const json_t *rules = json_object_get(table, gfx);
    return !table || (rules && !json_is_true(json_at(rules, "unsupported")));
}

static struct rocm_card *add_card(struct rocm_cards *cards, const json_t *table, const char *gfx)
{
    struct rocm_card *card = &cards->items[cards->count++];
    snprintf(card->gfx, sizeof card->gfx, "%s", gfx);
    card->rules = json_object_get(table, gfx);
    if (rocm_card_is_supported(table, gfx))
        card->target = json_text_or(card->rules, "build_as", card->gfx);
    return card;
}

static char *describe(const struct rocm_card *card)
{
    const char *products = json_text(card->rules, "products");
    return products ? xformat("%s (%s)", card->gfx, products) : xstrdup(card->gfx);
}

static bool refuse(const struct rocm_card *card, const json_t *table, struct error *err)
{
    auto_strlist struct strlist usable = {0};
    json_each (gfx, rules, table)
        if (!json_is_true(json_at(rules, "unsupported")))
            strlist_add(&usable, gfx);
    auto_free char *list = strlist_join(&usable, ", ");
    auto_free char *name = describe(card);
    error_set(err, STATUS_USAGE, card->rules ? "%s cannot run what this recipe builds" : "this recipe does not know %s",
              name);
    return error_hint(err, "--gfx takes %s; a recipe's \"rocm.cards\" can add others", list);
}

/* "gfx", the major version in decimal, then one digit each for the minor version and the stepping. */
static bool is_gfx_name(const char *name)
{
    const char *number = text_after(name, "gfx");
    size_t length = number ? strlen(number) : 0;
    return (length == 3 || length == 4) && strspn(number, TEXT_DIGITS) >= length - 1 &&
           text_only(number, TEXT_DIGITS "abcdef");
}

/* People know their card by the name on its box, and the number in that name is not the target's. */
static bool hint_at_card(const json_t *table, const char *typed, struct error *err)
{
    auto_free char *prefixed = xformat("gfx%s", typed);
    auto_strlist struct strlist likely = {0};
    json_each (gfx, rules, table) {
        const char *products = json_text(rules, "products");
        if (products && (text_equal(gfx, prefixed) || strcasestr(products, typed)))
            strlist_addf(&likely, "%s (%s)", gfx, products);
    }
    auto_free char *list = strlist_join(&likely, " or ");
    if (likely.count)
        return error_hint(err, "did you mean %s?", list);
    return error_hint(
        err, "write a list such as gfx1030,gfx90a, a product such as 'RX 7900', or 'native' for this machine's cards");
}

/* "AMD Radeon RX 7900 XTX" is "7900xtx". */
static char *product_key(const char *product)
{
    auto_free char *lower = text_lower(xstrdup(product));
    for (const char *const *word = WORDS("amd", "radeon", "instinct", "(tm)", "pro ", "graphics", "rx"); *word; word++)
        replace_text(&lower, text_replace(lower, *word, ""));
    struct strbuf key = {0};
    for (const char *at = lower; *at; at++)
        if (isalnum((unsigned char)*at))
            strbuf_add_char(&key, *at);
    return strbuf_take(&key);
}

/* Whether `longer` is `shorter` with letters after its number, such as "xt". */
static bool is_edition_of(const char *longer, const char *shorter)
{
    const char *rest = *shorter ? text_after(longer, shorter) : NULL;
    return rest && isdigit((unsigned char)rest[-1]) && text_only(rest, "abcdefghijklmnopqrstuvwxyz");
}

/* The one target that is sold under this name, or else under an edition of it; or NULL. */
static const char *target_of_product(const json_t *table, const char *typed)
{
    auto_free char *wanted = product_key(typed);
    const char *near = NULL;
    bool ambiguous = false;
    json_each (gfx, rules, table) {
        auto_strlist struct strlist products = strlist_pieces(json_text_or(rules, "products", ""), ",");
        for_each (product, products) {
            auto_free char *key = product_key(*product);
            if (*key && text_equal(key, wanted))
                return gfx;
            if (is_edition_of(key, wanted) || is_edition_of(wanted, key)) {
                ambiguous = ambiguous || (near && near != gfx);
                near = gfx;
            }
        }
    }
    return ambiguous ? NULL : near;
}

/* Blanks part targets, but not the words of a product's name. */
static void split_list(const json_t *table, const char *list, struct strlist *names)
{
    auto_strlist struct strlist pieces = strlist_pieces(list, ",;\r\n");
    for_each (piece, pieces) {
        const char *product = target_of_product(table, *piece);
        if (product)
            strlist_add(names, product);
        else
            strlist_split(names, *piece, " \t");
    }
}

static bool read_list(const json_t *table, const char *typed, struct rocm_cards *cards, struct error *err)
{
    auto_free char *lower = text_lower(xstrdup(typed));
    auto_strlist struct strlist names = {0};
    split_list(table, lower, &names);
    if (!names.count || names.count > GPU_MOST)
        return error_set(err, STATUS_USAGE, "--gfx takes from 1 to %d targets, such as gfx1100", GPU_MOST);
    for (size_t i = 0; i < names.count; i++) {
        /* rocminfo adds features, as in gfx908:sramecc+:xnack-. Code that names none runs with any. */
        auto_free char *name = xstrndup(names.items[i], strcspn(names.items[i], ":"));
        if (!is_gfx_name(name)) {
            error_set(err, STATUS_USAGE, "'%.80s' is not an AMD GPU target", names.items[i]);
            return hint_at_card(table, lower, err);
        }
        const struct rocm_card *card = add_card(cards, table, name);
        if (!card->target)
            return refuse(card, table, err);
    }
    return true;
}

static bool detect(const json_t *table, const struct host_facts *host, struct rocm_cards *cards, struct error *err)
{
    size_t count = host->card_count;
    bool any_usable = false;
    bool any_discrete = false;
    cards->detected = true;
    for (size_t i = 0; i < count; i++) {
        struct rocm_card *card = add_card(cards, table, host->cards[i].gfx);
        card->node = host->cards[i].node;
        any_usable = any_usable || card->target;
        any_discrete = any_discrete || (card->target && !has_flag(card, "integrated"));
    }
    if (!count)
        log_info("found no AMD GPU here, so building for the recipe's list; --gfx names your own");
    else if (!any_usable)
        return refuse(&cards->items[0], table, err) || error_context(err, "this machine's GPU");
    for (struct rocm_card *card = cards->items; card < cards->items + count; card++) {
        const char *remark = card->target ? "" : ", and left it out: this recipe does not support it";
        if (card->target && any_discrete && has_flag(card, "integrated")) {
            card->target = NULL;
            remark = ", and left it out: it is integrated, and there is a card";
        }
        auto_free char *name = describe(card);
        log_info("found %s%s", name, remark);
    }
    return true;
}

static bool is_disguised(const struct rocm_card *card)
{
    return card->target && !text_equal(card->target, card->gfx);
}

static bool rocblas_lacks(const struct rocm_install *install, const char *gfx)
{
    return install->kernels.count && !strlist_has(&install->kernels, gfx);
}

static void remark_on(const struct rocm_card *card, const struct rocm_install *install, bool detected)
{
    if (is_disguised(card) && has_flag(card, "experimental"))
        log_warn("%s is built as its sibling %s, which is experimental", card->gfx, card->target);
    else if (is_disguised(card))
        log_info("%s is built as its sibling %s", card->gfx, card->target);
    if (detected && rocblas_lacks(install, card->target))
        log_warn("the rocBLAS in '%s' has no kernels for %s, so matrix products will fail until it is upgraded",
                 install->root, card->target);
}

bool rocm_cards_choose(const json_t *table, const char *typed, const struct host_facts *host, struct rocm_cards *cards,
                       struct error *err)
{
    auto_free char *word = text_lower(text_trimmed(typed ? typed : ""));
    bool native = text_equal(word, "native");
    if (native && !host->card_count)
        return error_set(err, STATUS_USAGE, "--gfx native: the amdgpu driver shows no GPU here") ||
               error_hint(err, "name the target or the product instead, as in --gfx gfx1100");
    if (!(typed && !native ? read_list(table, typed, cards, err) : detect(table, host, cards, err)))
        return false;
    auto_strlist struct strlist told = {0};
    for (struct rocm_card *card = cards->items; card < cards->items + cards->count; card++) {
        if (!card->target)
            continue;
        if (cards->detected && rocblas_lacks(&host->rocm, card->target))
            card->target = json_text_or(card->rules, "else_as", card->target);
        if (!strlist_has(&told, card->gfx))
            remark_on(card, &host->rocm, cards->detected);
        strlist_add(&told, card->gfx);
    }
    return true;
}

/* Its own code unless rocBLAS has none for it, or else a sibling's. */
static const char *best_built(const struct rocm_card *card, const struct strlist *built,
                              const struct rocm_install *install)
{
    const char *const choices[] = {card->gfx, json_text(card->rules, "build_as"), json_text(card->rules, "else_as")};
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (choices[i] && strlist_has(built, choices[i]) && (!found || rocblas_lacks(install, found)))
            found = choices[i];
    return found;
}

void rocm_cards_match(const json_t *table, const char *built, const struct host_facts *host, struct rocm_cards *cards)
{
    auto_strlist struct strlist targets = strlist_pieces(built, ",");
    bool any_discrete = false;
    cards->detected = true;
    for (size_t i = 0; i < host->card_count; i++) {
        struct rocm_card *card = add_card(cards, table, host->cards[i].gfx);
        card->node = host->cards[i].node;
        any_discrete = any_discrete || (card->target && !has_flag(card, "integrated"));
    }
    for_each (card, *cards) {
        bool wanted = !any_discrete || !has_flag(card, "integrated");
        bool supported = card->target;
        card->target = wanted ? best_built(card, &targets, &host->rocm) : NULL;
        card->lacks_code = wanted && supported && !card->target;
    }
}

char *rocm_cards_lacking(const struct rocm_cards *cards, bool only_for_code)
{
    auto_strlist struct strlist names = {0};
    for_each (card, *cards) {
        auto_free char *name = describe(card);
        if (only_for_code ? card->lacks_code : !card->target)
            strlist_add_once(&names, name);
    }
    return strlist_join(&names, " and ");
}

char *rocm_cards_targets(const struct rocm_cards *cards)
{
    auto_strlist struct strlist targets = {0};
    for (size_t i = 0; i < cards->count; i++)
        if (cards->items[i].target)
            strlist_add_once(&targets, cards->items[i].target);
    strlist_sort(&targets);
    return strlist_join(&targets, ",");
}

/* gfx1030 is "10.3.0", and gfx90a is "9.0.10". */
static char *override_value(const char *target)
{
    const char *number = target + strlen("gfx");
    int major_digits = (int)strlen(number) - 2;
    return xformat("%.*s.%c.%ld", major_digits, number, number[major_digits],
                   strtol(number + major_digits + 1, NULL, 16));
}

/* The plain variable holds for every GPU, so it will do only when all have one target. */
static void add_overrides(const struct rocm_cards *cards, struct strlist *run_env)
{
    auto_free char *targets = rocm_cards_targets(cards);
    for (const struct rocm_card *card = cards->items; card < cards->items + cards->count; card++) {
        if (!is_disguised(card))
            continue;
        auto_free char *value = override_value(card->target);
        auto_free char *line = xformat(ROCM_OVERRIDE "=%s", value);
        if (!strchr(targets, ','))
            strlist_add_once(run_env, line);
        else if (cards->detected)
            strlist_addf(run_env, ROCM_OVERRIDE "_%u=%s", card->node, value);
        else
            log_warn("set %s on the machine that has the %s, and only there", line, card->gfx);
    }
}

void rocm_cards_environment(const struct rocm_cards *cards, struct strlist *run_env)
{
    add_overrides(cards, run_env);
    auto_strlist struct strlist visible = {0};
    for (size_t i = 0; i < cards->count; i++)
        if (cards->items[i].target)
            strlist_addf(&visible, "%zu", i);
    auto_free char *list = strlist_join(&visible, ",");
    if (visible.count < cards->count)
        strlist_addf(run_env, "ROCR_VISIBLE_DEVICES=%s", list);
}
