/* Decimal numbers, correctly rounded, in any locale. */
#ifndef ZT_IO_READ_NUMBER_H
#define ZT_IO_READ_NUMBER_H

#ifdef __cplusplus
extern "C" {
#endif

/* Returns the end of the number that starts at `begin`, or `begin` if none does. */
const char *zt_parse_number(const char *begin, const char *end, double *value);

#ifdef __cplusplus
}
#endif
#endif
