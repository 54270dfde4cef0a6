/* What the Go side needs of C beyond the public header. */
#pragma once

#include <stdlib.h>

#include "include/wavec.h"

/* cgo drops const from the prototypes that it writes, unless a typedef hides it. With these, the C compiler checks each
 * exported function against wavec.h. */
typedef const char const_char;
typedef const void const_void;
typedef const wavec_target const_target;
typedef const wavec_module const_module;
typedef wavec_library *const const_library_pointer;
typedef const wavec_object const_object;
typedef const wavec_options const_options;
typedef const wavec_contents const_contents;
typedef const wavec_type const_type;
typedef const wavec_value const_value;

/* Every handle points to C memory that starts so. */
typedef struct handle {
  uintptr_t value; /* a cgo.Handle */
  wavec_contents contents; /* only an object has it */
} handle;

struct wavec_target { handle h; };
struct wavec_module { handle h; };
struct wavec_library { handle h; };
struct wavec_object { handle h; };
struct wavec_cancel { handle h; };
struct wavec_builder { handle h; };
