#include "base/caseless.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wctype.h>

#include "base/text.h"

enum { SHARP_S = 0xdf, FIRST_RAW_BYTE = 0x110000 };

/* Its own locale, so that the game's is neither read nor changed. */
static locale_t unicode;

static void open_locale(void)
{
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

typedef struct folding {
    const char *rest;
    bool owes_s; /* the second half of a sharp s, which is SS in capitals */
} folding;

/* By way of the capital, which joins the letters that have two small forms, such as sigma. */
static uint32_t fold_case(uint32_t point)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (point < 0x80)
        return point >= 'A' && point <= 'Z' ? point - 'A' + 'a' : point;
    pthread_once(&once, open_locale);
    return unicode ? towlower_l(towupper_l(point, unicode), unicode) : point;
}

/* 0 at the end. */
static uint32_t next_folded(folding *self)
{
    uint32_t point = 0;
    if (self->owes_s) {
        self->owes_s = false;
        return 's';
    }
    if (!*self->rest)
        return 0;
    size_t size = utf8_decode(self->rest, strnlen(self->rest, 4), &point);
    if (size == 0)
        return FIRST_RAW_BYTE + (unsigned char)*self->rest++;
    self->rest += size;
    point = fold_case(point);
    self->owes_s = point == SHARP_S;
    return self->owes_s ? 's' : point;
}

const char *caseless_skip(const char *text, const char *prefix)
{
    folding whole = {.rest = text};
    folding start = {.rest = prefix};
    for (uint32_t point; (point = next_folded(&start));)
        if (point != next_folded(&whole))
            return NULL;
    return whole.owes_s ? NULL : whole.rest;
}
