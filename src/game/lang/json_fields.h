/* The fields of a packet that is JSON: see `parse as`. */
#ifndef GAME_LANG_JSON_FIELDS_H
#define GAME_LANG_JSON_FIELDS_H

#include <jansson.h>

#include "game/lang/field_types.h"

enum { MAX_JSON_SIZE = 256 * 1024, MAX_JSON_PATH = 16, MAX_JSON_INDEX = 1023 };

typedef struct json_path_part {
    const char *key; /* NULL for an array's item */
    size_t index;
} json_path_part;

/* With no parts, it leads to the value that it starts from. */
typedef struct json_path {
    json_path_part *parts;
    size_t count;
    bool names_item; /* "#": it stands for the key or index of a repeated group's item */
} json_path;

/* A value in a document, and the key or index that it has as a repeated group's item. */
typedef struct json_item {
    json_t *value;
    const char *key;
    size_t index;
} json_item;

/* The outcome of parsing the object or array at the start of some bytes. */
typedef struct json_parsed {
    const uint8_t *start, *end;
    json_t *document; /* to release; NULL if there is none */
    size_t size;      /* the bytes that were read, even after a failure */
    bool unreadable;  /* it starts as JSON does, but is malformed or over MAX_JSON_SIZE */
} json_parsed;

json_parsed json_fields_parse(const uint8_t *start, const uint8_t *end);
/* Its `value` is NULL if nothing is there, or null is. */
json_item json_path_follow(const json_path *path, json_item from);
/* Moves to the next item of an array or object; `item` starts zeroed. False after the last. */
bool json_item_next(json_t *container, json_item *item);
/* Gives PT_NONE unless the value at `path` can be converted to `kind`. */
pt_value json_field_read(const json_path *path, json_item from, pt_kind kind, text_space *space);
/* The bytes that the value at `path` takes in compact JSON, without its key. */
size_t json_field_size(const json_path *path, json_item from);

/* NULL if JSON cannot hold the value. */
json_t *json_field_create(const pt_value *value);
/* Stores `value`, whose reference it takes, and creates `*root` and what lies between. False if
 * that conflicts with what is there. */
bool json_path_store(const json_path *path, json_t **root, json_t *value);

#endif
