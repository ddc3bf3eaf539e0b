// How the password commands show their results, as text and as JSON.
#pragma once

#include <jansson.h>

#include "workbench/password/decode.h"
#include "workbench/password/encode.h"

json_t *password_json(const Codec *codec, const DecodedPassword *decoded, Error *error);
// `result` is what password_json gave.
void password_print(const Codec *codec, const DecodedPassword *decoded, const json_t *result);

json_t *password_layers_json(const Codec *codec, const DecodedPassword *decoded);
void password_print_layers(const Codec *codec, const DecodedPassword *decoded);

json_t *password_fields_json(const Codec *codec);
void password_print_fields(const Codec *codec);

void password_print_list(const Codec *codec, const PasswordList *list, bool with_fields, bool json);
