#include "tui/term/theme.h"

#include "base/parse.h"
#include "base/suggest.h"
#include "base/words.h"

/* Colours are in numeric order, from STYLE_DEFAULT_COLOR. Attributes are in bit order. */
#define COLOR_NAMES                                                                                \
    "default,black,red,green,yellow,blue,magenta,cyan,white,bright-black,bright-red,bright-green," \
    "bright-yellow,bright-blue,bright-magenta,bright-cyan,bright-white"
#define ATTRIBUTE_NAMES "bold,dim,italic,underline,reverse"

/* In the order of `tone`. */
#define ROLE_NAMES                                                                                 \
    "text,title,label,faint,key,tab,heading,sorted,selected,good,warning,bad,changed,graph,"       \
    "paused,"                                                                                      \
    "stale,flash,cursor,series1,series2,series3,series4,series5,series6"

static bool parse_color(const char *word, short *out, pt_error *error)
{
    int position = list_find(COLOR_NAMES, word);
    uint64_t number = 0;
    if (position >= 0 || (parse_uint(word, &number) && number <= 255)) {
        *out = (short)(position >= 0 ? position + STYLE_DEFAULT_COLOR : (int)number);
        return true;
    }
    suggestion hint = {.typed = word};
    suggest_list(&hint, COLOR_NAMES "," ATTRIBUTE_NAMES);
    return fail(error, "\"%s\" is not a colour%s", word,
                hint.text[0] ? hint.text
                             : "; write a name such as red or bright-blue, or 0 to 255");
}

static bool parse_words(const words *parts, theme_style *out, pt_error *error)
{
    bool has_color = false, has_background = false;
    for (size_t i = 0; i < parts->count; i++) {
        int attribute = list_find(ATTRIBUTE_NAMES, parts->items[i]);
        if (attribute >= 0) {
            out->attributes |= 1U << attribute;
            continue;
        }
        bool is_background = name_equal(parts->items[i], "on");
        bool *has = is_background ? &has_background : &has_color;
        if (is_background && ++i == parts->count)
            return fail(error, "\"on\" needs a colour after it, as in \"black on cyan\"");
        if (!parse_color(parts->items[i], is_background ? &out->background : &out->color, error))
            return false;
        if (*has)
            return fail(error, "%s is one colour too many; write them as in \"black on cyan\"",
                        parts->items[i]);
        *has = true;
    }
    return true;
}

static bool parse_style(const char *text, theme_style *out, pt_error *error)
{
    words parts;
    *out = (theme_style){.color = STYLE_DEFAULT_COLOR, .background = STYLE_DEFAULT_COLOR};
    if (!words_split(text, &parts, error))
        return false;
    bool ok = parse_words(&parts, out, error);
    words_free(&parts);
    return ok;
}

static bool read_entry(theme *self, const ini_entry *entry, pt_error *error)
{
    int role = list_find(ROLE_NAMES, entry->key);
    if (role >= 0)
        return parse_style(entry->value, &self->styles[role], error);
    suggestion hint = {.typed = entry->key};
    suggest_list(&hint, ROLE_NAMES);
    return fail(error, "[colors] has no role \"%s\"%s", entry->key,
                hint.text[0] ? hint.text
                             : "; write ROLE = COLOUR, such as selected = white on blue");
}

const ini_section *theme_colors_of(const ini_file *file)
{
    const ini_section *colors = ini_find_section(file, "colors");
    return colors ? colors : ini_find_section(file, "colours");
}

bool theme_override(theme *self, const ini_file *file, pt_error *error)
{
    const ini_section *section = theme_colors_of(file);
    const ini_section *colours = ini_find_section(file, "colours");
    if (colours && colours != section)
        return ini_fail(error, colours, colours->line,
                        "[colours] is the same section as [colors] on line %d; keep one",
                        section->line);
    if (!section)
        return true;
    for (size_t i = 0; i < section->count; i++)
        if (!read_entry(self, &section->entries[i], error))
            return ini_blame(error, section, section->entries[i].line);
    return ini_unique_keys(section, error);
}

static void write_color(buffer *out, short color)
{
    char name[PT_MAX_NAME + 1];
    if (list_item(COLOR_NAMES, color - STYLE_DEFAULT_COLOR, name, sizeof name))
        buffer_printf(out, " %s", name);
    else
        buffer_printf(out, " %d", color);
}

void theme_write(const theme *self, const ini_section *only, buffer *out)
{
    char name[PT_MAX_NAME + 1];
    buffer_puts(out, "\n[colors]\n");
    for (int i = 0; list_item(ROLE_NAMES, i, name, sizeof name); i++) {
        const theme_style *shown = &self->styles[i];
        if (only && !ini_find(only, name))
            continue;
        buffer_printf(out, "%s =", name);
        for (int bit = 0; list_item(ATTRIBUTE_NAMES, bit, name, sizeof name); bit++)
            if (shown->attributes & 1U << bit)
                buffer_printf(out, " %s", name);
        if (shown->color != STYLE_DEFAULT_COLOR || !shown->attributes)
            write_color(out, shown->color);
        if (shown->background != STYLE_DEFAULT_COLOR) {
            buffer_puts(out, " on");
            write_color(out, shown->background);
        }
        buffer_puts(out, "\n");
    }
}
