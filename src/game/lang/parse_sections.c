/* Turns the sections of a game profile into a game. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "app/xalloc.h"
#include "base/parse.h"
#include "base/text.h"
#include "config/iniline.h"
#include "config/options.h"
#include "game/lang/compiler.h"
#include "wire/usage.h"

/* In the order that they are compiled: each needs only those before it, or just their names. */
#define SECTIONS                                                                                   \
    "enum NAME,flags NAME,record NAME,game,group NAME,packet NAME,setting NAME,command NAME"
enum { ENUM, FLAGS, RECORD, GAME, GROUP, PACKET, SETTING, COMMAND, SECTION_KINDS };

#define CODE(name, member)                                                                         \
    {                                                                                              \
        name, OPTION_NUMBER, offsetof(game_profile, member), "0", .most = UINT32_MAX               \
    }

static bool check_channel(const char *text, pt_error *error)
{
    uint64_t channel;
    return (parse_uint(text, &channel) && channel < MAX_CHANNELS) ||
           fail(error, "a channel is 0 to %d, not \"%s\"", MAX_CHANNELS - 1, text);
}

static const option game_options[] = {
    {"name", OPTION_TEXT, offsetof(game_profile, name), .initial = NULL},
    {"channels", OPTION_NUMBER, offsetof(game_profile, channels), "255", .least = 1,
     .most = MAX_CHANNELS},
    {"compression", OPTION_CHOICE, offsetof(game_profile, compression), "none",
     .choices = COMPRESSIONS},
    {"checksum", OPTION_CHOICE, offsetof(game_profile, checksum), "none", .choices = CHECKSUMS},
    {"back_to_back", OPTION_LIST, offsetof(game_profile, back_to_back_list), "",
     .check = check_channel},
    {"host_slot", OPTION_NUMBER, offsetof(game_profile, host_slot), .most = INT32_MAX},
    {"disconnect_codes", OPTION_TEXT, offsetof(game_profile, codes_name), .initial = NULL},
    CODE("unreachable_code", unreachable_code),
    CODE("stop_code", stop_code),
    {"own_link", OPTION_SWITCH, offsetof(game_profile, own_link), .initial = "off"},
    CODE("own_connect_data", own_connect_data),
    {"own_hello", OPTION_TEXT, offsetof(game_profile, hello_name), .initial = NULL},
    {"timeout", OPTION_TEXT, offsetof(game_profile, timeout_text), .initial = NULL},
    {0},
};

typedef struct heading {
    int from, mode;
    char *channels, *inside;
} heading;

static const option packet_options[] = {
    {"from", OPTION_CHOICE, offsetof(heading, from), .choices = "player,server,both,gateway"},
    {"channel", OPTION_LIST, offsetof(heading, channels), "", .check = check_channel},
    {"inside", OPTION_TEXT, offsetof(heading, inside), .initial = NULL},
    {"delivery", OPTION_CHOICE, offsetof(heading, mode), "reliable", .choices = SEND_MODES},
    {0},
};

#define ORDER_OPTIONS                                                                              \
    {"help", OPTION_TEXT, offsetof(game_command, help), .initial = NULL},                          \
        {"role", OPTION_CHOICE, offsetof(game_command, role),                                      \
         .choices = "viewer,moderator,owner"},                                                     \
    {                                                                                              \
        "wait", OPTION_REAL, offsetof(game_command, wait_seconds), "5", .least = 0.1, .most = 55   \
    }

static const option command_options[] = {
    {"usage", OPTION_TEXT, offsetof(game_command, usage), .initial = ""},
    {"destructive", OPTION_SWITCH, offsetof(game_command, destructive), .initial = "off"},
    {"unavailable", OPTION_TEXT, offsetof(game_command, unavailable), .initial = NULL},
    ORDER_OPTIONS,
    {0},
};

static const option setting_options[] = {
    {"values", OPTION_TEXT, offsetof(game_command, values), .initial = NULL},
    {"read_only", OPTION_TEXT, offsetof(game_command, read_only), .initial = NULL},
    ORDER_OPTIONS,
    {0},
};

static const option no_options[] = {{0}};

#define refuse(self, section, ...) ini_fail((self)->error, section, (self)->line, __VA_ARGS__)
#define blame(self, section) ini_blame((self)->error, section, (self)->line)

static void point_at(compiler *self, const ini_section *section, const char *key)
{
    const ini_entry *entry = ini_find(section, key);
    self->line = entry ? entry->line : section->line;
}

/* Reads the keys that a table knows, and leaves the steps. */
static bool read_heading(compiler *self, const ini_section *section, const option *table,
                         void *target)
{
    ini_section own = *section;
    own.entries = compiler_alloc(self, section->count, sizeof *own.entries);
    own.count = 0;
    for (size_t i = 0; i < section->count; i++)
        if (options_find(table, section->entries[i].key))
            own.entries[own.count++] = section->entries[i];
    if (!options_init(table, target, self->error) ||
        !options_read(table, target, &own, self->error))
        return false;
    options_write(table, target, &self->out->canonical);
    return true;
}

static bool read_steps(compiler *self, const ini_section *section, const option *table,
                       const game_command *owner, step **steps, size_t *count)
{
    *steps = compiler_alloc(self, section->count, sizeof **steps);
    for (size_t i = 0; i < section->count; i++) {
        const ini_entry *entry = &section->entries[i];
        if (options_find(table, entry->key))
            continue;
        step *added = &(*steps)[(*count)++];
        self->line = entry->line;
        if (!parse_step(self, entry, owner, added))
            return blame(self, section);
        buffer_printf(&self->out->canonical, "%s = %s\n", added->key, added->source);
        self->places[self->place_count++] =
            (step_place){.at = added, .section = section, .line = entry->line};
    }
    for (size_t i = self->place_count - *count; i < self->place_count; i++)
        self->places[i].section_end = *steps + *count;
    return true;
}

static bool read_labels(compiler *self, const ini_section *section, label_set *out)
{
    out->numbers = compiler_alloc(self, section->count, sizeof *out->numbers);
    out->labels = compiler_alloc(self, section->count, sizeof *out->labels);
    for (size_t i = 0; i < section->count; i++) {
        const ini_entry *entry = &section->entries[i];
        self->line = entry->line;
        if (!parse_int(entry->key, &out->numbers[i]) || !*entry->value ||
            strchr(entry->value, ',') || strlen(entry->value) > PT_MAX_NAME)
            return refuse(self, section,
                          "write a number and a short label with no comma: 1 = easy");
        if (labels_find_number(out, out->numbers[i]) >= 0)
            return refuse(self, section, "%s already has a label", entry->key);
        out->labels[out->count++] = compiler_keep(self, entry->value);
        buffer_puts(&self->out->canonical, *entry->key == '-' ? "-" : "");
        ini_write_entry(&self->out->canonical, entry->key + (*entry->key == '-'), entry->value);
    }
    return true;
}

static pt_kind kind_named(const char *name)
{
    int kind = list_find(KIND_NAMES, name);
    return kind < 0 || kind == PT_ENUM ? PT_NONE : (pt_kind)kind;
}

static bool read_record(compiler *self, const ini_section *section, record_def *out)
{
    out->fields = compiler_alloc(self, section->count, sizeof *out->fields);
    out->names = compiler_alloc(self, section->count, sizeof *out->names);
    if (section->count > PT_MAX_FIELDS || self->out->record_count > PT_MAX_TYPES)
        return refuse(self, section, "the limits are %d fields and %d types", PT_MAX_FIELDS,
                      PT_MAX_TYPES);
    for (; out->count < section->count; out->count++) {
        const ini_entry *entry = &section->entries[out->count];
        pt_field *field = &out->fields[out->count];
        char kind[8];
        self->line = entry->line;
        *field = (pt_field){compiler_keep(self, entry->key), kind_named(entry->value), NULL};
        if (!field->kind || !list_item(KIND_NAMES, field->kind, kind, sizeof kind))
            return refuse(self, section,
                          "%s must be bool, int, uint, float, text, vec2, vec3 or vec4, not \"%s\"",
                          entry->key, entry->value);
        if (!compiler_symbol(self, entry->key, false, &out->names[out->count]))
            return blame(self, section);
        ini_write_entry(&self->out->canonical, entry->key, kind);
    }
    return ini_unique_keys(section, self->error);
}

/* Returns the first, or 0. */
static uint8_t read_channels(const char *list, channel_set *out)
{
    char item[32];
    uint64_t channel;
    int first = -1;
    while (list_next(&list, item, sizeof item) && parse_uint(item, &channel)) {
        out->bits[channel / 8] |= (uint8_t)(1U << channel % 8);
        first = first < 0 ? (int)channel : first;
    }
    return (uint8_t)MAX(first, 0);
}

static bool read_game(compiler *self, const ini_section *section)
{
    game_profile *out = self->out;
    if (!options_read(game_options, out, section, self->error))
        return false;
    options_write(game_options, out, &out->canonical);
    read_channels(out->back_to_back_list, &out->back_to_back);
    if (!out->name)
        return refuse(self, section, "[game] needs a name: name = mygame");
    point_at(self, section, "timeout");
    if (out->timeout_text && !parse_timeout(out->timeout_text, &out->timeout_seconds, self->error))
        return blame(self, section);
    point_at(self, section, "disconnect_codes");
    if (out->codes_name &&
        !(out->codes = LOOKUP(self, "enum", out->codes_name, label_sets, label_set_count)))
        return blame(self, section);
    point_at(self, section, "own_hello");
    return !out->hello_name ||
           (out->own_hello = LOOKUP(self, "packet", out->hello_name, packets, packet_count)) ||
           blame(self, section);
}

static bool is_simple(const step *one)
{
    return one->kind == STEP_FIELD && field_type_kind(one->type) != PT_TEXT &&
           !one->only_if.count && !one->is.count && !one->size.count && !one->mask && !one->pad &&
           !one->peek && !one->optional && !one->counts_rest;
}

static bool read_body(compiler *self, const ini_section *section, const option *table, layout *out)
{
    if (!read_steps(self, section, table, NULL, &out->steps, &out->count))
        return false;
    for (step *one = out->steps; one < out->steps + out->count; one++) {
        one->simple = is_simple(one);
        out->tests += one->kind == STEP_INCLUDE ? MIN(one->layout->tests, 1U << 20)
                                                : one->kind == STEP_WHEN || one->is.count;
        out->has_value |=
            one->kind == STEP_INCLUDE ? one->layout->has_value : one->name == SYMBOL_VALUE;
    }
    return out->compiled = true;
}

static bool read_packet(compiler *self, const ini_section *section, layout *out)
{
    heading head = {0};
    bool ok = read_heading(self, section, packet_options, &head) &&
              (head.from >= 0 || refuse(self, section,
                                        "[packet %s] needs from = player, server, "
                                        "both or gateway",
                                        out->name));
    point_at(self, section, "inside");
    if (ok && head.inside)
        ok = (out->inside = LOOKUP(self, "packet", head.inside, packets, packet_count)) ||
             blame(self, section);
    out->from = (unsigned)head.from + 1;
    out->mode = (send_mode)head.mode;
    out->send_channel = read_channels(head.channels, &out->channels);
    if (ok && !*head.channels)
        memset(&out->channels, 0xff, sizeof out->channels);
    options_free(packet_options, &head);
    if (!ok || !read_body(self, section, packet_options, out))
        return false;
    self->line = section->line;
    return out->from != FROM_GATEWAY || out->tests ||
           refuse(self, section,
                  "[packet %s] needs a field with \"is\", or every player's packet "
                  "would be taken for it",
                  out->name);
}

static bool read_usage(compiler *self, game_command *out)
{
    words parameters;
    command_usage usage;
    if (!usage_parse(out->usage, &usage, self->error))
        return false;
    out->takes_peer = usage.takes_peer;
    out->needs_peer = usage.takes_peer && usage.least > 0;
    bool ok = words_split(out->usage, &parameters, self->error);
    for (size_t i = usage.takes_peer; ok && i < parameters.count; i++) {
        char *name = parameters.items[i] + (parameters.items[i][0] == '[');
        name[strcspn(name, ".]")] = '\0';
        for (char *c = name; *c; c++)
            *c = (char)tolower((unsigned char)*c);
        ok = compiler_symbol(self, name, true, &out->arguments[out->argument_count++]);
    }
    words_free(&parameters);
    return ok;
}

static bool read_values(compiler *self, game_command *out)
{
    if (!out->values)
        return fail(self->error, "[setting %s] needs values = bool, int, or an enum", out->name);
    out->field = (pt_field){out->name, kind_named(out->values), NULL};
    if (out->field.kind)
        return true;
    if (!(out->labels = LOOKUP(self, "enum", out->values, label_sets, label_set_count)))
        return false;
    buffer choices = {0};
    for (size_t i = 0; i < out->labels->count; i++)
        buffer_printf(&choices, "%s%s", i ? "," : "", out->labels->labels[i]);
    out->field = (pt_field){out->name, PT_ENUM, compiler_keep(self, buffer_text(&choices))};
    buffer_free(&choices);
    return true;
}

static bool read_order(compiler *self, const ini_section *section, game_command *out)
{
    const option *table = out->is_setting ? setting_options : command_options;
    if (!read_heading(self, section, table, out))
        return false;
    point_at(self, section, out->is_setting ? "values" : "usage");
    if (!(out->is_setting ? read_values(self, out) : read_usage(self, out)))
        return blame(self, section);
    if (!read_steps(self, section, table, out, &out->steps, &out->count))
        return false;
    bool acts = false;
    for (size_t i = 0; i < out->count; i++)
        acts |= out->steps[i].kind == STEP_SEND || out->steps[i].kind == STEP_DISCONNECT;
    self->line = section->line;
    return acts != (out->unavailable || out->read_only) ||
           refuse(self, section, "[%s %s] needs either steps that send, or \"%s = the reason\"",
                  section->kind, out->name, out->is_setting ? "read_only" : "unavailable");
}

static void *add_named(compiler *self, const ini_section *section, void *items, size_t *count,
                       size_t item_size)
{
    if (compiler_lookup(self, "", section->name, items, *count, item_size)) {
        (void)refuse(self, section, "the name %s is already taken", section->name);
        return NULL;
    }
    void *item = (char *)items + (*count)++ * item_size;
    *(const char **)item = compiler_keep(self, section->name);
    return item;
}

#define ADD(items, count) add_named(self, section, out->items, &out->count, sizeof *out->items)

/* Gives a section its place, so that others can name it before it is compiled. */
static void *declare(compiler *self, const ini_section *section, int kind)
{
    game_profile *out = self->out;
    if (kind != GAME &&
        (!name_valid(section->name, "") || (kind <= PACKET && strchr(section->name, '-')))) {
        (void)refuse(self, section, "a name is one word of letters, digits and _");
        return NULL;
    }
    label_set *labels = kind <= FLAGS ? ADD(label_sets, label_set_count) : NULL;
    game_command *wanted = kind >= SETTING ? ADD(commands, command_count) : NULL;
    if (labels)
        labels->flags = kind == FLAGS;
    if (wanted)
        wanted->is_setting = kind == SETTING;
    return kind <= FLAGS    ? (void *)labels
           : kind == RECORD ? ADD(records, record_count)
           : kind == GAME   ? out
           : kind == GROUP  ? ADD(groups, group_count)
           : kind == PACKET ? ADD(packets, packet_count)
                            : wanted;
}

static bool define(compiler *self, const ini_section *section, int kind, void *item)
{
    char word[16];
    list_item(SECTIONS, kind, word, sizeof word);
    buffer_separate(&self->out->canonical, "\n");
    buffer_printf(&self->out->canonical, "[%.*s%s%s]\n", (int)strcspn(word, " "), word,
                  kind == GAME ? "" : " ", section->name);
    self->line = section->line;
    return kind <= FLAGS    ? read_labels(self, section, item)
           : kind == RECORD ? read_record(self, section, item)
           : kind == GAME   ? read_game(self, section)
           : kind == GROUP  ? read_body(self, section, no_options, item)
           : kind == PACKET ? read_packet(self, section, item)
                            : read_order(self, section, item);
}

static bool check_names(const compiler *self, const char *path)
{
    const game_profile *out = self->out;
    for (const symbol_info *used = out->symbols; used < out->symbols + out->symbol_count; used++) {
        suggestion hint = {.typed = used->name};
        for (size_t i = 0; !used->defined && i < out->symbol_count; i++)
            if (out->symbols[i].defined)
                suggest(&hint, out->symbols[i].name);
        if (used->defined || !used->used_on)
            continue;
        for (size_t i = 0; i < out->label_set_count; i++)
            if (labels_find_label(&out->label_sets[i], used->name) >= 0)
                text_copy(hint.text, sizeof hint.text, "; a label goes in double quotes");
        return fail(self->error, "%s:%d: no field, let or remember is named \"%s\"%s", path,
                    used->used_on, used->name, hint.text);
    }
    return true;
}

static void begin(compiler *self, size_t sections)
{
    static const char *const own[] = {
        "_", "value", "peer", "admin", "connect_data", "own_connect_data", "slot", "(about)"};
    game_profile *out = self->out;
    for (size_t i = 0; i < COUNT(own); i++)
        out->symbols[out->symbol_count++] =
            (symbol_info){.name = own[i], .memory = -1, .defined = i != SYMBOL_SLOT};
    out->symbols[SYMBOL_CONNECT_DATA].memory = (int)out->memory_size++;
    out->label_sets = compiler_alloc(self, sections, sizeof *out->label_sets);
    out->groups = compiler_alloc(self, sections, sizeof *out->groups);
    out->packets = compiler_alloc(self, sections, sizeof *out->packets);
    out->records = compiler_alloc(self, sections, sizeof *out->records);
    out->commands = compiler_alloc(self, sections, sizeof *out->commands);
}

bool compiler_run(compiler *self, const ini_file *file)
{
    pt_error *error = self->error;
    size_t entries = 0;
    for (size_t i = 0; i < file->count; i++)
        entries += file->sections[i].count;
    self->out = xcheck(calloc(1, sizeof(game_profile)));
    self->places = compiler_alloc(self, entries, sizeof *self->places);
    begin(self, file->count);
    int *kinds = compiler_alloc(self, file->count, sizeof *kinds);
    void **items = compiler_alloc(self, file->count, sizeof *items);
    bool ok = options_init(game_options, self->out, error);
    for (size_t i = 0; ok && i < file->count; i++) {
        self->line = file->sections[i].line;
        kinds[i] = ini_section_kind(&file->sections[i], SECTIONS, error);
        ok = kinds[i] >= 0 && (items[i] = declare(self, &file->sections[i], kinds[i]));
    }
    if (ok && !ini_find_section(file, "game"))
        ok = fail(error, "%s:1: a game profile needs a [game] section with its name", file->path);
    for (int kind = 0; kind < SECTION_KINDS; kind++)
        for (size_t i = 0; ok && i < file->count; i++)
            ok = kinds[i] != kind || define(self, &file->sections[i], kind, items[i]);
    words_free(&self->tokens);
    if (ok && check_names(self, file->path))
        return true;
    game_profile_free(self->out);
    return false;
}

game_profile *game_profile_compile(const ini_file *file, pt_error *error)
{
    compiler self = {.error = error};
    return compiler_run(&self, file) ? self.out : NULL;
}

void game_profile_free(game_profile *self)
{
    if (!self)
        return;
    for (game_command *one = self->commands; one < self->commands + self->command_count; one++)
        options_free(one->is_setting ? setting_options : command_options, one);
    options_free(game_options, self);
    for (size_t i = 0; i < self->allocation_count; i++)
        free(self->allocations[i]);
    free(self->allocations);
    buffer_free(&self->canonical);
    free(self);
}
