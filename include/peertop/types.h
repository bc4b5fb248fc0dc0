/* The small types that every peertop library shares: ids, errors, values and link figures. */
#ifndef PEERTOP_TYPES_H
#define PEERTOP_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PT_VERSION "0.2.0"

/* On Windows, a list names each DLL's exports, so one declaration suits a DLL and a static link. */
#if defined(__GNUC__) && !defined(_WIN32)
#define PT_API __attribute__((visibility("default")))
#else
#define PT_API
#endif

/* The libraries format as C99 does, which MinGW's gcc calls gnu_printf. */
#if defined(__GNUC__) && !defined(__clang__)
#define PT_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__clang__)
#define PT_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define PT_PRINTF(text, first)
#endif

enum {
    PT_MAX_NAME = 63,  /* bytes in the name of a session, type, field, setting or command */
    PT_MAX_TEXT = 512, /* bytes in a peer's name or a text value; longer text is cut */
    PT_MAX_FIELDS = 64,
    PT_MAX_TYPES = 256
};

/* Names a peer, a record or a call. 0 means none. */
typedef uint64_t pt_id;

/* A socket that a caller may wait on with poll() or select(). */
typedef intptr_t pt_socket;

/* Why a call failed, in a sentence for a person. Every function accepts NULL in its place. */
typedef struct pt_error {
    char text[1024];
} pt_error;

typedef enum pt_log_level {
    PT_LOG_NONE,
    PT_LOG_FATAL,
    PT_LOG_ERROR,
    PT_LOG_WARN,
    PT_LOG_INFO,
    PT_LOG_DEBUG,
    PT_LOG_TRACE
} pt_log_level;

/* Receives one line, with no newline, that is already safe to print on a terminal. */
typedef void (*pt_log_fn)(void *user, pt_log_level level, const char *line);

/* These numbers travel on the wire. PT_NONE is a value that is not known. */
typedef enum pt_kind {
    PT_NONE,
    PT_BOOL,
    PT_INT,
    PT_UINT,
    PT_FLOAT,
    PT_TEXT,
    PT_ENUM,
    PT_VEC2,
    PT_VEC3,
    PT_VEC4
} pt_kind;

/* A value of any kind. The libraries copy the text of a value that they keep. */
typedef struct pt_value {
    pt_kind kind;
    union {
        bool flag;
        int64_t integer; /* PT_INT; for PT_ENUM, the position among the field's choices */
        uint64_t natural;
        double real;
        const char *text;
        float vector[4];
    } as;
} pt_value;

/* One field of a record type. A PT_ENUM lists its choices with commas: "off,normal,hard". */
typedef struct pt_field {
    const char *name;
    pt_kind kind;
    const char *choices;
} pt_field;

/* A named value. */
typedef struct pt_pair {
    const char *name;
    pt_value value;
} pt_pair;

/* Stands for a figure that has not been measured. Any negative figure means the same. */
#define PT_UNKNOWN (-1.0)

/* How a peer's link is, seen from the session. */
typedef struct pt_link {
    double rtt_ms;
    double jitter_ms;
    double loss_pct; /* of round trips */
    double in_bytes_per_s;
    double out_bytes_per_s;
} pt_link;

/* Trouble added to a link on purpose. All zero is an untouched link. */
typedef struct pt_conditions {
    uint32_t latency_ms; /* added to the round trip */
    uint32_t jitter_ms;  /* up to this much more, at random */
    double loss_pct;     /* of round trips */
} pt_conditions;

PT_API pt_value pt_none(void);
PT_API pt_value pt_bool(bool flag);
PT_API pt_value pt_int(int64_t integer);
PT_API pt_value pt_uint(uint64_t natural);
PT_API pt_value pt_float(double real);
PT_API pt_value pt_text(const char *text);
PT_API pt_value pt_enum(int64_t position);
PT_API pt_value pt_vec2(float x, float y);
PT_API pt_value pt_vec3(float x, float y, float z);
PT_API pt_value pt_vec4(float x, float y, float z, float w);

/* A link with every figure unknown. */
PT_API pt_link pt_link_unknown(void);

/* Milliseconds on a monotonic clock, for the libraries' `now_ms` arguments. */
PT_API uint64_t pt_now_ms(void);

#ifdef __cplusplus
}
#endif
#endif
