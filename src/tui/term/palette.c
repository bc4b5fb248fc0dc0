#include "tui/term/palette.h"

#include "base/util.h"

/* After the 16 named colours come a cube of red, green and blue, and then greys. */
enum { RED = 1, GREEN = 2, BLUE = 4, BRIGHT = 8, CUBE = 16, GREYS = 232, ALL = 256 };

palette palette_of(int colors, int indexed)
{
    if (colors >= 1 << 24)
        return (palette){.indexed = MAX(indexed, BRIGHT), .direct = true};
    /* In a palette of any other size, only the named colours have the same numbers as in xterm. */
    return (palette){.indexed = colors == ALL ? ALL : colors > ALL ? BRIGHT : MIN(colors, CUBE)};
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

int palette_nearest(palette self, int color)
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
int palette_foreground(palette self, const theme_style *wanted)
{
    int color = palette_nearest(self, wanted->color);
    bool in_cube = wanted->color >= CUBE && wanted->color < GREYS;
    if (color == STYLE_DEFAULT_COLOR && in_cube && wanted->background == STYLE_DEFAULT_COLOR)
        return basic_color(wanted->color - CUBE);
    return color;
}
