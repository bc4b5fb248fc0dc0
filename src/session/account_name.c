#include "session/account_name.h"

#include <string.h>

#include "base/text.h"
#include "base/util.h"

/* What is invisible, is a space of another width, or is a second way to write a letter. */
static bool is_deceptive(uint32_t point)
{
    static const uint32_t ranges[][2] = {
        {0x00, 0x1f},       {0x7f, 0xa0},       {0xad, 0xad},       {0x300, 0x36f},
        {0x61c, 0x61c},     {0x115f, 0x1160},   {0x1680, 0x1680},   {0x17b4, 0x17b5},
        {0x180b, 0x180f},   {0x2000, 0x200f},   {0x2028, 0x202f},   {0x205f, 0x206f},
        {0x2100, 0x217f},   {0x2800, 0x2800},   {0x3000, 0x3000},   {0x3164, 0x3164},
        {0xfe00, 0xfe0f},   {0xfeff, 0xff5e},   {0xffa0, 0xffa0},   {0xfff0, 0xffff},
        {0x1bca0, 0x1bca3}, {0x1d173, 0x1d17a}, {0x1d400, 0x1d7ff}, {0xe0000, 0xe0fff}};
    for (size_t i = 0; i < COUNT(ranges); i++)
        if (point >= ranges[i][0] && point <= ranges[i][1])
            return true;
    return false;
}

/* For ASCII, Latin-1, Greek and Cyrillic, whatever the locale. */
static uint32_t lower(uint32_t point)
{
    if ((point >= 'A' && point <= 'Z') || (point >= 0xc0 && point <= 0xde && point != 0xd7) ||
        (point >= 0x391 && point <= 0x3ab) || (point >= 0x410 && point <= 0x42f))
        return point + 0x20;
    return point >= 0x400 && point <= 0x40f ? point + 0x50 : point;
}

/* Takes a small letter, and goes by the look of either case. */
static uint32_t latin_twin(uint32_t point)
{
    static const uint32_t twins[][2] = {
        {0x3b1, 'a'}, {0x3b2, 'b'}, {0x3b5, 'e'}, {0x3b6, 'z'}, {0x3b7, 'h'}, {0x3b9, 'i'},
        {0x3ba, 'k'}, {0x3bc, 'm'}, {0x3bd, 'n'}, {0x3bf, 'o'}, {0x3c1, 'p'}, {0x3c4, 't'},
        {0x3c5, 'y'}, {0x3c7, 'x'}, {0x430, 'a'}, {0x432, 'b'}, {0x435, 'e'}, {0x43a, 'k'},
        {0x43c, 'm'}, {0x43d, 'h'}, {0x43e, 'o'}, {0x440, 'p'}, {0x441, 'c'}, {0x442, 't'},
        {0x443, 'y'}, {0x445, 'x'}, {0x455, 's'}, {0x456, 'i'}, {0x458, 'j'}};
    for (size_t i = 0; i < COUNT(twins); i++)
        if (point == twins[i][0])
            return twins[i][1];
    return point;
}

bool account_name_fold(const char *name, char out[ACCOUNT_NAME_SIZE], pt_error *error)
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
        if (length == 0 || is_deceptive(point))
            return fail(error, "a name cannot hold U+%04X, which could disguise it", point);
        if (point != ' ') /* no character grows by folding */
            used += utf8_encode(latin_twin(lower(point)), out + used);
    }
    out[used] = '\0';
    return true;
}
