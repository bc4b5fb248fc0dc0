#include "net/address.h"
#define endpoint_has_scheme address_has_scheme
#define endpoint_bare address_without_scheme
#define endpoint_is_named address_is_named
#define admin_address_check address_check_admin
#define endpoint_check(text, error) address_parse(text, ADDRESS_ANY_TRANSPORT, NULL, error)
