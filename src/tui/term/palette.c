#include "tui/term/palette.h"

#include "base/util.h"
#include "os/env.h"

/* After the 16 named colours come a cube of red, green and blue, and then greys. */
enum { RED = 1, GREEN = 2, BLUE = 4, BRIGHT = 8, CUBE = 16, GREYS = 232, ALL = 256 };

typedef struct color_range {
    int indexed; /* how many colours have the same number as in xterm */
    bool direct; /* whether higher numbers mean 0xRRGGBB */
} color_range;

static color_range terminal_colors(void)
{
    int colors = COLORS, indexed = tigetnum("CO"); /* the second is negative if it is absent */
    if (colors >= 1 << 24)
        return (color_range){.indexed = MAX(indexed, BRIGHT), .direct = true};
    /* In a palette of any other size, only the named colours have the same numbers as in xterm. */
    return (color_range){.indexed = colors == ALL  ? ALL
                                    : colors > ALL ? BRIGHT
                                                   : MIN(colors, CUBE)};
}

static int rgb_of(int color)
{
    static const int bright[] = {0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00,
                                 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff};
    static const int levels[] = {0, 95, 135, 175, 215, 255};
    if (color < CUBE)
        return bright[color - BRIGHT];
    if (color >= GREYS)
        return (8 + 10 * (color - GREYS)) * 0x010101;
    int position = color - CUBE;
    return levels[position / 36] << 16 | levels[position / 6 % 6] << 8 | levels[position % 6];
}

/* Returns the terminal's colour number, or STYLE_DEFAULT_COLOR if none is close. */
static int nearest(color_range self, int color)
{
    if (color < self.indexed)
        return color;
    if (self.direct) /* add a little green, or black and pure blues would be read as indexes */
        return rgb_of(color) < ALL ? rgb_of(color) | 0x000100 : rgb_of(color);
    return color >= BRIGHT && color < CUBE ? color - BRIGHT : STYLE_DEFAULT_COLOR;
}

/* Reduces a colour of the cube to one of the basic eight, by keeping its strongest components. */
static int basic_color(int position)
{
    int red = position / 36, green = position / 6 % 6, blue = position % 6;
    int most = MAX(red, MAX(green, blue));
    return (2 * red > most) * RED + (2 * green > most) * GREEN + (2 * blue > most) * BLUE;
}

/* With few colours, text on the default background gets the basic colour of the same hue. */
static int foreground(color_range self, const theme_style *wanted)
{
    int color = nearest(self, wanted->color);
    bool in_cube = wanted->color >= CUBE && wanted->color < GREYS;
    if (color == STYLE_DEFAULT_COLOR && in_cube && wanted->background == STYLE_DEFAULT_COLOR)
        return basic_color(wanted->color - CUBE);
    return color;
}

static attr_t attributes_of(const theme_style *wanted)
{
    const attr_t by_bit[] = {A_BOLD, A_DIM, A_ITALIC, A_UNDERLINE, A_REVERSE};
    attr_t attributes = A_NORMAL;
    for (size_t bit = 0; bit < COUNT(by_bit); bit++)
        if (wanted->attributes & 1U << bit)
            attributes |= by_bit[bit];
    return attributes;
}

/* Where a background cannot be shown, reverse video is used instead. Dimmed, that would be
 * the strongest thing on the screen, so it becomes an underline. */
palette palette_create(const theme *colors)
{
    const char *no_color = os_getenv("NO_COLOR");
    bool colored = !(no_color && *no_color) && has_colors() && start_color() == OK &&
                   use_default_colors() == OK;
    color_range range = terminal_colors();
    palette made;
    for (int i = 0; i < TONE_COUNT; i++) {
        const theme_style *wanted = &colors->styles[i];
        attr_t plain = attributes_of(wanted) | (wanted->background < 0 ? A_NORMAL : A_REVERSE);
        int background = nearest(range, wanted->background);
        bool paired = colored && (background >= 0 || wanted->background < 0) &&
                      init_extended_pair(i + 1, foreground(range, wanted), background) == OK;
        made.normal[i] = paired ? attributes_of(wanted) | COLOR_PAIR(i + 1) : plain;
        made.dimmed[i] =
            (plain & ~(A_BOLD | A_REVERSE)) | A_DIM | (plain & A_REVERSE ? A_UNDERLINE : A_NORMAL);
    }
    return made;
}
