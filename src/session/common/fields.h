/* Checks, copies, encodes and hashes field values, the same way on the server and the player. */
#ifndef SESSION_COMMON_FIELDS_H
#define SESSION_COMMON_FIELDS_H

#include "wire/record_type.h"
#include "wire/value.h"

/* Converts a number to the field's kind. False if the value is PT_NONE or does not fit. */
bool fields_accept(const pt_field *field, pt_value *value);
pt_value fields_zero(pt_kind kind);
/* Copies into a zeroed `owned`. NULL `values` gives zeros. Release `owned` even on failure. */
bool fields_copy(const record_type *type, pt_value *owned, const pt_value *values);
/* Copies without checking, so PT_NONE is allowed. False if memory runs out. */
bool fields_store_all(pt_value *owned, const pt_value *values, size_t count);
/* Appends the value as a user would type it, with on and off for a bool. */
void fields_describe(buffer *out, const pt_field *field, const pt_value *value);

void fields_write(pt_writer *writer, const pt_value *values, size_t count);
/* Reads one value, and fails the reader if it does not fit the field. */
pt_value fields_read_one(pt_reader *reader, const pt_field *field, text_space *space);
/* Replaces every value in `owned`. Fails if `reader` is NULL. */
bool fields_read(pt_reader *reader, const record_type *type, pt_value *owned);

/* Gives the same hash on every machine. It detects accidents, not cheating. */
uint32_t fields_hash(const pt_value *values, size_t count);
/* The hash of a player's whole copy is the sum of this over its records, in any order. The settings
 * count as record 0, with the room as its version. */
uint64_t fields_hash_term(pt_id id, uint64_t version, uint32_t hash);

#endif
