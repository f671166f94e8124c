#include "names/errnos.h"

#include <string.h>

#include "base/util.h"

/* From the kernel's <asm/errno.h>, in the order of enum errno_style. Aliases come last. */
static const struct {
    char name[16];
    uint16_t number[ERRNO_STYLES];
} errnos[] = {
    {"EPERM", {1, 1, 1, 1}},
    {"ENOENT", {2, 2, 2, 2}},
    {"ESRCH", {3, 3, 3, 3}},
    {"EINTR", {4, 4, 4, 4}},
    {"EIO", {5, 5, 5, 5}},
    {"ENXIO", {6, 6, 6, 6}},
    {"E2BIG", {7, 7, 7, 7}},
    {"ENOEXEC", {8, 8, 8, 8}},
    {"EBADF", {9, 9, 9, 9}},
    {"ECHILD", {10, 10, 10, 10}},
    {"EAGAIN", {11, 11, 11, 11}},
    {"ENOMEM", {12, 12, 12, 12}},
    {"EACCES", {13, 13, 13, 13}},
    {"EFAULT", {14, 14, 14, 14}},
    {"ENOTBLK", {15, 15, 15, 15}},
    {"EBUSY", {16, 16, 16, 16}},
    {"EEXIST", {17, 17, 17, 17}},
    {"EXDEV", {18, 18, 18, 18}},
    {"ENODEV", {19, 19, 19, 19}},
    {"ENOTDIR", {20, 20, 20, 20}},
    {"EISDIR", {21, 21, 21, 21}},
    {"EINVAL", {22, 22, 22, 22}},
    {"ENFILE", {23, 23, 23, 23}},
    {"EMFILE", {24, 24, 24, 24}},
    {"ENOTTY", {25, 25, 25, 25}},
    {"ETXTBSY", {26, 26, 26, 26}},
    {"EFBIG", {27, 27, 27, 27}},
    {"ENOSPC", {28, 28, 28, 28}},
    {"ESPIPE", {29, 29, 29, 29}},
    {"EROFS", {30, 30, 30, 30}},
    {"EMLINK", {31, 31, 31, 31}},
    {"EPIPE", {32, 32, 32, 32}},
    {"EDOM", {33, 33, 33, 33}},
    {"ERANGE", {34, 34, 34, 34}},
    {"EDEADLK", {35, 45, 45, 35}},
    {"ENAMETOOLONG", {36, 78, 248, 36}},
    {"ENOLCK", {37, 46, 46, 37}},
    {"ENOSYS", {38, 89, 251, 38}},
    {"ENOTEMPTY", {39, 93, 247, 39}},
    {"ELOOP", {40, 90, 249, 40}},
    {"ENOMSG", {42, 35, 35, 42}},
    {"EIDRM", {43, 36, 36, 43}},
    {"ECHRNG", {44, 37, 37, 44}},
    {"EL2NSYNC", {45, 38, 38, 45}},
    {"EL3HLT", {46, 39, 39, 46}},
    {"EL3RST", {47, 40, 40, 47}},
    {"ELNRNG", {48, 41, 41, 48}},
    {"EUNATCH", {49, 42, 42, 49}},
    {"ENOCSI", {50, 43, 43, 50}},
    {"EL2HLT", {51, 44, 44, 51}},
    {"EBADE", {52, 50, 160, 52}},
    {"EBADR", {53, 51, 161, 53}},
    {"EXFULL", {54, 52, 162, 54}},
    {"ENOANO", {55, 53, 163, 55}},
    {"EBADRQC", {56, 54, 164, 56}},
    {"EBADSLT", {57, 55, 165, 57}},
    {"EBFONT", {59, 59, 166, 59}},
    {"ENOSTR", {60, 60, 54, 60}},
    {"ENODATA", {61, 61, 51, 61}},
    {"ETIME", {62, 62, 52, 62}},
    {"ENOSR", {63, 63, 53, 63}},
    {"ENONET", {64, 64, 50, 64}},
    {"ENOPKG", {65, 65, 55, 65}},
    {"EREMOTE", {66, 66, 71, 66}},
    {"ENOLINK", {67, 67, 57, 67}},
    {"EADV", {68, 68, 58, 68}},
    {"ESRMNT", {69, 69, 59, 69}},
    {"ECOMM", {70, 70, 60, 70}},
    {"EPROTO", {71, 71, 61, 71}},
    {"EMULTIHOP", {72, 74, 64, 72}},
    {"EDOTDOT", {73, 73, 66, 73}},
    {"EBADMSG", {74, 77, 67, 74}},
    {"EOVERFLOW", {75, 79, 72, 75}},
    {"ENOTUNIQ", {76, 80, 167, 76}},
    {"EBADFD", {77, 81, 168, 77}},
    {"EREMCHG", {78, 82, 169, 78}},
    {"ELIBACC", {79, 83, 170, 79}},
    {"ELIBBAD", {80, 84, 171, 80}},
    {"ELIBSCN", {81, 85, 172, 81}},
    {"ELIBMAX", {82, 86, 173, 82}},
    {"ELIBEXEC", {83, 87, 174, 83}},
    {"EILSEQ", {84, 88, 47, 84}},
    {"ERESTART", {85, 91, 175, 85}},
    {"ESTRPIPE", {86, 92, 176, 86}},
    {"EUSERS", {87, 94, 68, 87}},
    {"ENOTSOCK", {88, 95, 216, 88}},
    {"EDESTADDRREQ", {89, 96, 217, 89}},
    {"EMSGSIZE", {90, 97, 218, 90}},
    {"EPROTOTYPE", {91, 98, 219, 91}},
    {"ENOPROTOOPT", {92, 99, 220, 92}},
    {"EPROTONOSUPPORT", {93, 120, 221, 93}},
    {"ESOCKTNOSUPPORT", {94, 121, 222, 94}},
    {"EOPNOTSUPP", {95, 122, 223, 95}},
    {"EPFNOSUPPORT", {96, 123, 224, 96}},
    {"EAFNOSUPPORT", {97, 124, 225, 97}},
    {"EADDRINUSE", {98, 125, 226, 98}},
    {"EADDRNOTAVAIL", {99, 126, 227, 99}},
    {"ENETDOWN", {100, 127, 228, 100}},
    {"ENETUNREACH", {101, 128, 229, 101}},
    {"ENETRESET", {102, 129, 230, 102}},
    {"ECONNABORTED", {103, 130, 231, 103}},
    {"ECONNRESET", {104, 131, 232, 104}},
    {"ENOBUFS", {105, 132, 233, 105}},
    {"EISCONN", {106, 133, 234, 106}},
    {"ENOTCONN", {107, 134, 235, 107}},
    {"ESHUTDOWN", {108, 143, 236, 108}},
    {"ETOOMANYREFS", {109, 144, 237, 109}},
    {"ETIMEDOUT", {110, 145, 238, 110}},
    {"ECONNREFUSED", {111, 146, 239, 111}},
    {"EHOSTDOWN", {112, 147, 241, 112}},
    {"EHOSTUNREACH", {113, 148, 242, 113}},
    {"EALREADY", {114, 149, 244, 114}},
    {"EINPROGRESS", {115, 150, 245, 115}},
    {"ESTALE", {116, 151, 70, 116}},
    {"EUCLEAN", {117, 135, 177, 117}},
    {"ENOTNAM", {118, 137, 178, 118}},
    {"ENAVAIL", {119, 138, 179, 119}},
    {"EISNAM", {120, 139, 180, 120}},
    {"EREMOTEIO", {121, 140, 181, 121}},
    {"EDQUOT", {122, 1133, 69, 122}},
    {"ENOMEDIUM", {123, 159, 182, 123}},
    {"EMEDIUMTYPE", {124, 160, 183, 124}},
    {"ECANCELED", {125, 158, 253, 125}},
    {"ENOKEY", {126, 161, 184, 126}},
    {"EKEYEXPIRED", {127, 162, 185, 127}},
    {"EKEYREVOKED", {128, 163, 186, 128}},
    {"EKEYREJECTED", {129, 164, 187, 129}},
    {"EOWNERDEAD", {130, 165, 254, 130}},
    {"ENOTRECOVERABLE", {131, 166, 255, 131}},
    {"ERFKILL", {132, 167, 256, 132}},
    {"EHWPOISON", {133, 168, 257, 133}},
    {"EWOULDBLOCK", {11, 11, 11, 11}},
    {"EDEADLOCK", {35, 56, 45, 58}},
    {"ENOTSUP", {95, 122, 223, 95}},
};

int scb_errno_number(const struct abi *abi, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(errnos); i++)
        if (strcmp(errnos[i].name, name) == 0)
            return errnos[i].number[abi->errnos];
    return -1;
}

const char *scb_errno_name(const struct abi *abi, uint32_t number)
{
    for (size_t i = 0; i < COUNT_OF(errnos); i++)
        if (errnos[i].number[abi->errnos] == number)
            return errnos[i].name;
    return NULL;
}

uint32_t scb_enosys(const struct abi *abi)
{
    return (uint32_t)scb_errno_number(abi, "ENOSYS");
}
