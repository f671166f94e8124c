/* A document is written as it was read, whatever its target would leave out. */
#include <json-c/json.h>

#include "document/document.h"
#include "unit/profiles.h"

static const char template[] =
    "{'defaultAction':'SCMP_ACT_ERRNO','defaultErrnoRet':38,'defaultErrno':'ENOSYS',"
    "'architectures':['SCMP_ARCH_X86'],'flags':[],'listenerPath':'/a','listenerMetadata':'b\\n',"
    "'archMap':[{'architecture':'SCMP_ARCH_S390X','subArchitectures':['SCMP_ARCH_S390']}],"
    "'syscalls':[{'names':['read'],'name':'write','action':'SCMP_ACT_ERRNO','errnoRet':0,"
    "'errno':'EIO','comment':'why',"
    "'args':[{'index':1,'value':18446744073709551615,'valueTwo':0,'op':'SCMP_CMP_MASKED_EQ'}],"
    "'includes':{'arches':['s390x'],'caps':['CAP_BPF'],'minKernel':'5.8'},"
    "'excludes':{'caps':['CAP_SYS_ADMIN']}}]}";

START_TEST(every_key_of_a_template_is_kept)
{
    for (enum key_id key = 0; key < KEY_COUNT; key++)
        if (scb_keys[key].formats & IN_TEMPLATE)
            ck_assert_ptr_nonnull(strstr(template, scb_keys[key].name));
    SCOPED_ARENA arena = {0};
    const char *text = json(template);
    const struct document *document = scb_document_parse((struct span){text, strlen(text)}, &arena);
    ck_assert_int_eq(document->error, 0);
    struct span written;
    ck_assert_int_eq(scb_document_write(document, &arena, &written), 0);

    json_object *before = json_tokener_parse(text);
    json_object *after = json_tokener_parse(written.data);
    ck_assert_ptr_nonnull(before);
    ck_assert_msg(json_object_equal(before, after), "%s", (const char *)written.data);
    json_object_put(before);
    json_object_put(after);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_key_of_a_template_is_kept);
}
