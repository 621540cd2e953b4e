/* It has no guard: each inclusion looks at NDEBUG again. */

#include <sys/cdefs.h>

__BEGIN_DECLS
__pome_noreturn void __pome_assert_failed(const char *, const char *, int, const char *);
__END_DECLS

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) \
    ((__VA_ARGS__) ? (void)0 : __pome_assert_failed(#__VA_ARGS__, __FILE__, __LINE__, \
                                                     __extension__ __func__))
#endif

#if !defined __cplusplus && !defined static_assert
#define static_assert _Static_assert
#endif
