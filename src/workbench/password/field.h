// The named numbers in a password: how a codec declares them, and how people write them.
#pragma once

#include "workbench/password/codec.h"

// Adds the field that `table` describes, with a name and nothing else yet.
PasswordField *field_add(Codec *codec, const ScriptValue *table, const char *name, FieldRole role,
                         Error *error);
// Reads a field's range, default and names, once its mask is known.
bool field_read_details(PasswordField *field, Error *error);
// Adds the derived fields, and compiles every formula.
bool fields_finish(Codec *codec, const ScriptValue *derived, Error *error);

// Ignores letter case. The error suggests a name.
bool field_find(const Codec *codec, Span name, size_t *index, Error *error);

// The bits that hold a value, and back. A decimal digit above 9 makes `field_from_bits` false.
uint32_t field_to_bits(const PasswordField *field, uint32_t value);
bool field_from_bits(const PasswordField *field, uint32_t bits, uint32_t *value);

// A number, a label, or flags such as "Air,Bubble", "all" and "none".
bool field_parse(const PasswordField *field, Span text, uint32_t *value, Error *error);
// The value's label or flags ("-" for no flags). False if it has no name.
bool field_write_names(const PasswordField *field, uint32_t value, Buffer *text);
