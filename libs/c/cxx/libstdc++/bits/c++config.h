// The compiler's libstdc++ was configured for Linux. This takes back what Pome does not have, so
// that its templates need only Pome's C headers and the sources in libs/c/cxx.

#ifndef _POME_CXX_CONFIG_H
#define _POME_CXX_CONFIG_H

#include_next <bits/c++config.h>

// Nothing is instantiated in a library, not even std::string.
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0

#undef _GLIBCXX_HAS_GTHREADS
#undef _GLIBCXX_HAVE_TLS
#undef _GLIBCXX_HAVE_LINUX_FUTEX
#undef _GLIBCXX_HAVE_POSIX_SEMAPHORE
#undef _GLIBCXX_USE_PTHREAD_RWLOCK_T
#undef _GLIBCXX_USE_SCHED_YIELD
#undef _GLIBCXX_USE_LFS

#undef _GLIBCXX_USE_WCHAR_T
#undef _GLIBCXX_USE_C99_WCHAR
#undef _GLIBCXX_USE_C99_INTTYPES_WCHAR_T
#undef _GLIBCXX_USE_C99_INTTYPES_WCHAR_T_TR1
#undef _GLIBCXX_HAVE_WCTYPE_H
#undef _GLIBCXX_HAVE_UCHAR_H
#undef _GLIBCXX_USE_C11_UCHAR_CXX11
#undef _GLIBCXX_USE_UCHAR_C8RTOMB_MBRTOC8_CXX20
#undef _GLIBCXX_USE_UCHAR_C8RTOMB_MBRTOC8_FCHAR8_T
#undef _GLIBCXX_HAVE_COMPLEX_H
#undef _GLIBCXX_USE_C99_COMPLEX
#undef _GLIBCXX_USE_C99_COMPLEX_ARC
#undef _GLIBCXX_USE_C99_COMPLEX_TR1
#undef _GLIBCXX_HAVE_GETS

#endif
