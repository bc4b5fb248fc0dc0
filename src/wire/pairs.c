#include "wire/pairs.h"

#include <stdlib.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"
#include "base/util.h"
#include "peertop/agent.h"
#include "wire/message.h"
#include "wire/value.h"

static pt_pair *find(const pairs *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return &list->items[i];
    return NULL;
}

static void release(pt_pair *pair)
{
    free((void *)pair->name);
    value_release(&pair->value);
}

static pt_pair *append(pairs *list, const char *name)
{
    if (list->count == PT_MAX_PAIRS)
        return NULL;
    pt_pair *items = array_grow(list->items, list->count, sizeof *items);
    if (!items)
        return NULL;
    list->items = items;
    items[list->count].name = strdup(name);
    return items[list->count].name ? &items[list->count++] : NULL;
}

bool pairs_set(pairs *list, const char *name, const pt_value *value, bool *changed)
{
    char clean[PT_MAX_NAME + 1];
    text_copy(clean, sizeof clean, name);
    pt_pair *pair = find(list, clean);
    if (value->kind != PT_NONE) {
        pair = pair ? pair : append(list, clean);
        return pair && value_store(&pair->value, value, changed);
    }
    if (pair) {
        release(pair);
        list->count--;
        memmove(pair, pair + 1, (list->count - (size_t)(pair - list->items)) * sizeof *pair);
        if (changed)
            *changed = true;
    }
    return true;
}

const pt_value *pairs_find(const pairs *list, const char *name)
{
    const pt_pair *pair = find(list, name);
    return pair ? &pair->value : NULL;
}

void pairs_release(pairs *list)
{
    for (size_t i = 0; i < list->count; i++)
        release(&list->items[i]);
    free(list->items);
    *list = (pairs){0};
}

static bool is_named(const pt_pair *pair, const char *name)
{
    return name && name_equal(pair->name, name);
}

void pairs_write(pt_writer *writer, const pairs *list, const char *except)
{
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += !is_named(&list->items[i], except);
    pt_write_map(writer, count);
    for (size_t i = 0; i < list->count; i++) {
        if (is_named(&list->items[i], except))
            continue;
        write_string(writer, list->items[i].name);
        value_write(writer, &list->items[i].value);
    }
}

bool pairs_read(pt_reader *reader, pairs *list)
{
    pairs_release(list);
    if (!reader)
        return true;
    for (size_t left = pt_read_map(reader); left > 0; left--) {
        char name[PT_MAX_NAME + 1];
        text_space space;
        read_string(reader, name, sizeof name);
        pt_value value = value_read(reader, PT_NONE, &space);
        if (reader->failed || !pairs_set(list, name, &value, NULL))
            return false;
    }
    return !reader->failed;
}
