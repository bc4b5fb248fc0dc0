#include "session/server/accounts/account_name.h"

#include <string.h>
#include <utf8proc.h>

#include "base/fold.h"
#include "base/text.h"
#include "base/util.h"

enum { LATIN = 1, GREEK = 2, CYRILLIC = 4 };

static bool is_within(uint32_t point, const uint32_t ranges[][2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (point >= ranges[i][0] && point <= ranges[i][1])
            return true;
    return false;
}

/* The blocks of combining marks, and the combining marks of Cyrillic and kana. */
static const uint32_t combining[][2] = {{0x300, 0x36f},   {0x483, 0x489},   {0x1ab0, 0x1aff},
                                        {0x1dc0, 0x1dff}, {0x20d0, 0x20ff}, {0x2de0, 0x2dff},
                                        {0x302a, 0x302f}, {0x3099, 0x309a}, {0xa66f, 0xa67d},
                                        {0xa69e, 0xa69f}, {0xfe20, 0xfe2f}};

/* Invisible characters, spaces of other widths, and alternative forms of letters. */
static const uint32_t deceptive[][2] = {
    {0x00, 0x1f},       {0x7f, 0xa0},       {0xad, 0xad},       {0xfb00, 0xfb17},  {0x61c, 0x61c},
    {0x115f, 0x1160},   {0x1680, 0x1680},   {0x17b4, 0x17b5},   {0x180b, 0x180f},  {0x2000, 0x200f},
    {0x2028, 0x202f},   {0x205f, 0x206f},   {0x2100, 0x217f},   {0x2800, 0x2800},  {0x3000, 0x3000},
    {0x3164, 0x3164},   {0xfe00, 0xfe0f},   {0xfeff, 0xff5e},   {0xffa0, 0xffa0},  {0xfff0, 0xffff},
    {0x1bca0, 0x1bca3}, {0x1d173, 0x1d17a}, {0x1d400, 0x1d7ff}, {0xe0000, 0xe0fff}};

/* The script of a folded letter, or 0 if it is not one of the three. */
static unsigned script_of(uint32_t point)
{
    static const uint32_t latin[][2] = {{'a', 'z'},       {0xdf, 0xf6},     {0xf8, 0x2af},
                                        {0x1d00, 0x1d25}, {0x1d6b, 0x1d9a}, {0x1e00, 0x1eff},
                                        {0x2c60, 0x2c7f}, {0xa722, 0xa7ff}, {0xab30, 0xab64}};
    static const uint32_t greek[][2] = {
        {0x370, 0x3ff}, {0x1d26, 0x1d2a}, {0x1f00, 0x1fff}, {0xab65, 0xab65}};
    static const uint32_t cyrillic[][2] = {{0x400, 0x52f}, {0x1d2b, 0x1d2b}, {0xa640, 0xa69f}};
    if (is_within(point, latin, COUNT(latin)))
        return LATIN;
    if (is_within(point, greek, COUNT(greek)))
        return GREEK;
    return is_within(point, cyrillic, COUNT(cyrillic)) ? CYRILLIC : 0;
}

/* Maps a lower-case letter to the Latin one that it resembles in either case. */
static uint32_t latin_lookalike(uint32_t point)
{
    static const uint32_t lookalikes[][2] = {
        {0x3b1, 'a'}, {0x3b2, 'b'}, {0x3b5, 'e'}, {0x3b6, 'z'}, {0x3b7, 'h'}, {0x3b9, 'i'},
        {0x3ba, 'k'}, {0x3bc, 'm'}, {0x3bd, 'n'}, {0x3bf, 'o'}, {0x3c1, 'p'}, {0x3c4, 't'},
        {0x3c5, 'y'}, {0x3c7, 'x'}, {0x430, 'a'}, {0x432, 'b'}, {0x435, 'e'}, {0x43a, 'k'},
        {0x43c, 'm'}, {0x43d, 'h'}, {0x43e, 'o'}, {0x440, 'p'}, {0x441, 'c'}, {0x442, 't'},
        {0x443, 'y'}, {0x445, 'x'}, {0x455, 's'}, {0x456, 'i'}, {0x458, 'j'}, {0x3f2, 'c'},
        {0x3f3, 'j'}, {0x475, 'v'}, {0x4af, 'y'}, {0x4bb, 'h'}, {0x4cf, 'l'}, {0x501, 'd'},
        {0x51b, 'q'}, {0x51d, 'w'}};
    for (size_t i = 0; i < COUNT(lookalikes); i++)
        if (point == lookalikes[i][0])
            return lookalikes[i][1];
    return point;
}

/* Checks each character as it was given, and copies all but the spaces. */
static bool read_letters(const char *name, char letters[ACCOUNT_NAME_SIZE], pt_error *error)
{
    size_t size = strlen(name);
    size_t used = 0;
    if (size == 0 || size >= ACCOUNT_NAME_SIZE)
        return fail(error, "a name is 1 to %d bytes", ACCOUNT_NAME_SIZE - 1);
    if (name[0] == ' ' || name[size - 1] == ' ')
        return fail(error, "a name cannot begin or end with a space");
    for (size_t at = 0, length; at < size; at += length) {
        uint32_t point = 0;
        length = utf8_decode(name + at, size - at, &point);
        if (length == 0 || is_within(point, deceptive, COUNT(deceptive)) ||
            is_within(point, combining, COUNT(combining)))
            return fail(error, "a name cannot hold U+%04X, which could disguise it", point);
        if (point != ' ')
            used += utf8_encode(point, letters + used);
    }
    letters[used] = '\0';
    return true;
}

static bool replace_lookalikes(const buffer *folded, char out[ACCOUNT_KEY_SIZE], pt_error *error)
{
    size_t used = 0;
    unsigned scripts = 0;
    if (folded->failed || folded->size >= ACCOUNT_KEY_SIZE)
        return fail_memory(error);
    for (size_t at = 0; at < folded->size;) {
        uint32_t point = 0;
        at += utf8_decode(folded->data + at, folded->size - at, &point);
        scripts |= script_of(point);
        used += utf8_encode(latin_lookalike(point), out + used);
    }
    out[used] = '\0';
    if (scripts & (scripts - 1))
        return fail(error, "a name cannot mix Latin, Greek and Cyrillic letters");
    return true;
}

bool account_name_fold(const char *name, char out[ACCOUNT_KEY_SIZE], pt_error *error)
{
    char letters[ACCOUNT_NAME_SIZE];
    buffer folded = {0};
    if (!read_letters(name, letters, error))
        return false;
    fold_append(&folded, letters);
    bool ok = replace_lookalikes(&folded, out, error);
    buffer_free(&folded);
    return ok;
}

void account_name_spelling(const char *name, char out[ACCOUNT_KEY_SIZE])
{
    size_t used = 0;
    out[used++] = ' '; /* which no folded name has */
    for (const char *at = name; *at;) {
        uint32_t point = 0;
        at += utf8_decode(at, strlen(at), &point);
        if (point != ' ')
            used += utf8_encode((uint32_t)utf8proc_tolower((utf8proc_int32_t)point), out + used);
    }
    out[used] = '\0';
}
