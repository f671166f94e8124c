#include "unit/profiles.h"

#define ONE_RULE(members) PROFILE(ALLOW, "{'names':['read'],'action':'SCMP_ACT_ERRNO'" members "}")
#define ONE_ARG(members) ONE_RULE(",'args':[{" members "}]")

static const struct {
    const char *text, *code, *path, *says;
} refused[] = {
    {"", "not-json", "$", "line 1, column 1"},
    {"{\r\n 'é': [1,]\r\n}", "not-json", "$",
     "line 2, column 10: not JSON: expected a value at \"]\", after a comma"},
    {"{'comment':'é','syscalls':[],}", "not-json", "$", "column 30"},
    {"{'comment':'\\é'}", "not-json", "$", "column 14"},
    {"{'defaultAction':", "not-json", "$", "end of data"},
    {PROFILE(ALLOW, "") " x", "not-json", "$", "column 50"},
    {"{\r'a':\r[1,]}", "not-json", "$", "line 3, column 4"},
    {ONE_RULE(",'errnoRet':1.2.3"), "not-json", "$", "malformed number at \"1.2.3"},
    {ONE_RULE(",'errnoRet':046"), "not-json", "$", "malformed number"},
    {ONE_RULE(",'errnoRet':1e"), "not-json", "$", "malformed number"},
    {"{'kind':'SeccompProfile','Spec':" PROFILE(LOG, "") "}", "no-profile", "$", "\"Spec\""},
    {"// no\n" PROFILE(ALLOW, ""), "not-json", "$", "line 1, column 1"},
    {"\xff\xfe{", "not-json", "$", "UTF-16"},
    {ONE_RULE(",'args':[null]"), "missing-key", "$.syscalls[0].args[0].op", "missing"},
    {"[]", "bad-type", "$", "expected an object, not an array"},
    {"null\n", "missing-key", "$.defaultAction", "missing"},
    {"{'defaultAction':null}", "missing-key", "$.defaultAction", "missing"},
    {"{'defaultAction':2}", "bad-type", "$.defaultAction", "expected a string, not 2"},
    {PROFILE(ALOW, ""), "unknown-action", "$.defaultAction", "did you mean \"SCMP_ACT_ALLOW\""},
    {"{'defaultAction':'SCMP_ACT_ALLOW\\u0000x'}", "bad-type", "$.defaultAction", "u0000"},
    {PROFILE_WITH(ALLOW, "'SYSCALLS':null,", ""), "ambiguous-key", "$.syscalls", "letter case"},
    {PROFILE_WITH(ALLOW, "'x':1,'X':2,", ""), "ambiguous-key", "$.x", "letter case"},
    {PROFILE_WITH(ALLOW, "'architectures':['x86','vax'],", ""), "unknown-abi", "$.architectures[1]",
     "vax"},
    {PROFILE_WITH(ALLOW, "'archMap':[{'architecture':'arm','subArchitectures':['x']}],", ""),
     "unknown-abi", "$.archMap[0].subArchitectures[0]", "\"x\""},
    {PROFILE_WITH(ALLOW, "'flags':['TSYNC'],", ""), "unknown-flag", "$.flags[0]", "TSYNC"},
    {PROFILE_WITH(ERRNO, "'defaultErrno':'EPREM',", ""), "unknown-errno", "$.defaultErrno",
     "EPREM"},
    {PROFILE_WITH(ERRNO, "'defaultErrnoRet':4096,", ""), "out-of-range", "$.defaultErrnoRet",
     "4095"},
    {PROFILE(ALLOW, RULE_WITH(read, TRACE, ERRNO_RET(65536))), "out-of-range",
     "$.syscalls[0].errnoRet", "65535"},
    {PROFILE(ALLOW, "{'names':['read']}"), "missing-key", "$.syscalls[0].action", "missing"},
    {PROFILE(ALLOW, "'read'"), "bad-type", "$.syscalls[0]", "expected an object"},
    {PROFILE(ALLOW, "{'names':'read'}"), "bad-type", "$.syscalls[0].names", "expected an array"},
    {PROFILE(ALLOW, "{'names':['read',0]}"), "bad-type", "$.syscalls[0].names[1]", "a string"},
    {ONE_RULE(ERRNO_RET(-1)), "out-of-range", "$.syscalls[0].errnoRet", "not -1"},
    {ONE_RULE(ERRNO_RET(4294967297)), "out-of-range", "$.syscalls[0].errnoRet", "4294967297"},
    {ONE_RULE(",'errno':'99999999999999999999999'"), "out-of-range", "$.syscalls[0].errno", "4095"},
    {ONE_RULE(",'includes':{'minKernel':'new'}"), "bad-type", "$.syscalls[0].includes.minKernel",
     "4.8"},
    {ONE_ARG("'index':0,'value':1"), "missing-key", "$.syscalls[0].args[0].op", "missing"},
    {ONE_ARG("'op':'=='"), "unknown-operator", "$.syscalls[0].args[0].op", "SCMP_CMP_EQ"},
    {ONE_ARG("'op':'SCMP_CMP_EQ','index':6"), "out-of-range", "$.syscalls[0].args[0].index",
     "0 to 5"},
    {ONE_ARG("'op':'SCMP_CMP_EQ','value':1.5"), "bad-type", "$.syscalls[0].args[0].value",
     "not 1.5"},
    {ONE_ARG("'op':'SCMP_CMP_EQ','value':18446744073709551616"), "out-of-range",
     "$.syscalls[0].args[0].value", "more than 64 bits"},
    {ONE_ARG("'op':'SCMP_CMP_EQ','valueTwo':100000000000000000000"), "out-of-range",
     "$.syscalls[0].args[0].valueTwo", "more than 64 bits"},
    {ONE_ARG("'op':'SCMP_CMP_EQ','value':-9223372036854775809"), "out-of-range",
     "$.syscalls[0].args[0].value", "more than 64 bits"},
    {ONE_ARG("'op':'SCMP_CMP_EQ','value':1.8446744073709552e+19"), "out-of-range",
     "$.syscalls[0].args[0].value", "rounded"},
    {"{'defaultAction':18446744073709551616}", "bad-type", "$.defaultAction", "not 1844"},
    {"[18446744073709551616 x", "not-json", "$", "column 23"},
    {ONE_ARG("'op':'SCMP_CMP_EQ','value':'0x10'"), "bad-type", "$.syscalls[0].args[0].value",
     "decimal"},
    {ONE_ARG("'op':'SCMP_CMP_EQ','valueTwo':true"), "bad-type", "$.syscalls[0].args[0].valueTwo",
     "true"},
    {"{'ociVersion':'1.0.2','linux':{}}", "no-profile", "$.linux.seccomp", "no seccomp"},
    {"{'linux':{'seccomp':{}}}", "missing-key", "$.linux.seccomp.defaultAction", "missing"},
    {"{'kind':'SeccompProfile','spec':[]}", "bad-type", "$.spec", "expected an object"},
    {"{'kind':'SeccompProfile','spec':" PROFILE(LOG, "1") "}", "bad-type", "$.spec.syscalls[0]",
     "expected an object"},
    {"{'kind':'List','items':[]}", "no-profile", "$.kind", "SeccompProfile"},
    {"{'kind':'SeccompProfile','spec':" PROFILE_WITH(ERRNO, "'baseProfileName':'runc',", "") "}",
     "base-profile", "$.spec.baseProfileName", "base profile \"runc\""},
};

START_TEST(bad_input_names_the_cause_and_the_place)
{
    struct scbpf_context *context = context_with(scratch("cache"), "");
    const char *text = json(refused[_i].text);
    struct scbpf_filter *filter = (void *)context;
    ck_assert_int_eq(scbpf_compile_json(context, text, strlen(text), NULL, &filter), -EINVAL);
    ck_assert_ptr_null(filter);
    const struct scbpf_diagnostic *error = scbpf_context_diagnostics(context);
    ck_assert_int_eq(error->severity, SCBPF_ERROR);
    ck_assert_str_eq(error->code, refused[_i].code);
    ck_assert_str_eq(error->path, refused[_i].path);
    ck_assert_msg(strstr(scbpf_context_error(context), refused[_i].says), "%s", error->message);
    ck_assert_int_eq(access(scratch("cache"), F_OK), -1);

    compile_in(context, json(PROFILE(ALLOW, "")), NULL);
    ck_assert_str_eq(scbpf_context_error(context), "");
    ck_assert_ptr_null(scbpf_context_diagnostics(context));
}
END_TEST

START_TEST(nothing_hides_behind_a_zero_byte)
{
    const char text[] = "{\"defaultAction\":\"SCMP_ACT_ALLOW\"}\0junk";
    struct scbpf_filter *filter;
    ck_assert_int_eq(scbpf_compile_json(context_with("", ""), text, sizeof text - 1, NULL, &filter),
                     -EINVAL);
}
END_TEST

START_TEST(a_key_with_a_zero_character_is_another_key)
{
    struct scbpf_filter *filter = compile(
        json(PROFILE_WITH(ERRNO, "'defaultAction\\u0000x\\u0000' : 'SCMP_ACT_ALLOW',", "")), NULL);
    ck_assert_uint_eq(VERDICT(filter, NULL, "read", 0), ERRNO(EPERM));
    ck_assert_ptr_nonnull(diagnostic_of(filter, "unknown-key"));
}
END_TEST

/* At each offset, since the reader looks for long numbers in blocks. */
START_TEST(the_largest_number_is_told_from_the_next)
{
    const char *pattern = "%*s" PROFILE_WITH(ALLOW, "'listenerPath':'\\'18446744073709551616',",
                                             KILL_IF(TRAP, "{'op':'SCMP_CMP_EQ','value':%s}"));
    struct scbpf_filter *filter =
        compile(json(format(pattern, _i, "", "18446744073709551615")), X86_64);
    ck_assert_uint_eq(VERDICT(filter, NULL, "kill", UINT64_MAX), SECCOMP_RET_TRAP);
    ck_assert_str_eq(scbpf_filter_listener_path(filter), "\"18446744073709551616");

    const char *text =
        json(format("%*s" ONE_ARG("'op':'SCMP_CMP_EQ','value':18446744073709551616"), _i, ""));
    struct scbpf_context *context = context_with("", "");
    ck_assert_int_eq(scbpf_compile_json(context, text, strlen(text), NULL, &filter), -EINVAL);
    ck_assert_str_eq(scbpf_context_diagnostics(context)->code, "out-of-range");
}
END_TEST

#define CLEAN_RULES RULE(read, ALLOW) "," RULE_WITH(kill, ERRNO, ERRNO_RET(13) IF(ARG(0, EQ, 0)))
#define CLEAN PROFILE(ERRNO, CLEAN_RULES)

static const char *const respelled[] = {
    "\xef\xbb\xbf" CLEAN "\r\n\r\n",
    "{\r\n\t'syscalls' : [" CLEAN_RULES "],\r\n\t'defaultAction' : 'SCMP\\u005fACT_ERRNO'}",
    "{'DEFAULTACTION':'SCMP_ACT_ERRNO','Syscalls':[{'Names':['read'],'ACTION':'SCMP_ACT_ALLOW'},"
    "{'Name':'kill','action':'SCMP_ACT_ERRNO','errnoret':13,'Args':[{'Op':'SCMP_CMP_EQ'}]}]}",
    PROFILE_WITH(ERRNO, "'flags':null,'archMap':null,'defaultErrnoRet':null,'odd':null,",
                 "null," CLEAN_RULES),
    PROFILE_WITH(
        ERRNO,
        "'comment':'caf\xe9','Comment':1,'_why':['\\u0000'],'_\\\\u0000':'\\u0000:','$schema':'x',",
        CLEAN_RULES),
    "{'defaultAction':'SCMP_ACT_ALLOW','defaultAction':'SCMP_ACT_ERRNO','syscalls':[" CLEAN_RULES
    "]}",
    PROFILE_WITH(ERRNO, "'defaultErrno':'EPERM','defaultErrnoRet':5,",
                 "{'name':'','names':[null,'read'],'action':'SCMP_ACT_ALLOW','args':null,'"
                 "includes':{}}," RULE_WITH(kill, ERRNO, ",'errno':'13'" IF(ARG(0, EQ, 0)))),
    PROFILE_WITH(ERRNO, "'architectures':['SCMP_ARCH_NATIVE','SCMP_ARCH_S390X'],", CLEAN_RULES),
    "{'process':{'rlimits':[{'hard':18446744073709552000}]},'linux':{'seccomp':" CLEAN "}}",
    "{'ociVersion':'1.2.0','annotations':{'a':'','A':''},'linux':{'seccomp':" CLEAN "}}",
    "{'apiVersion':'v1','kind':'SeccompProfile','metadata':{},'spec':" PROFILE_WITH(
        ERRNO, "'baseProfileName':'','disabled':false,", CLEAN_RULES) "}",
};

START_TEST(a_profile_as_people_save_it_reads_like_a_clean_one)
{
    const struct scbpf_filter *clean = compile(json(CLEAN), X86_64);
    struct scbpf_filter *filter = compile(json(respelled[_i]), X86_64);
    const struct scbpf_diagnostic *first;
    ck_assert_str_eq(scbpf_filter_key(filter), scbpf_filter_key(clean));
    ck_assert_uint_eq(scbpf_filter_flags(filter), SCBPF_FLAG_SPEC_ALLOW);
    ck_assert_int_eq(scbpf_filter_diagnostics(filter, &first), 0);
    ck_assert_ptr_null(first);
}
END_TEST

#define CAPS(...)                                                                                  \
    (const char *const[])                                                                          \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }

static const struct {
    const char *selector;
    struct scbpf_target target;
    bool selected;
} templates[] = {
    {"'includes':{'arches':['arm64','amd64']}", {.abi = "x86_64"}, true},
    {"'includes':{'arches':['amd64']}", {.abi = "x86"}, false},
    {"'excludes':{'arches':['arm64']}", {.abi = "aarch64"}, false},
    {"'includes':{'arches':['loong64']}", {.abi = "loongarch64"}, true},
    {"'includes':{'arches':['loongarch64']}", {.abi = "loong64"}, true},
    {"'excludes':{'arches':['loong64']}", {.abi = "loong64"}, false},
    {"'includes':{'arches':['loong64']}", {.abi = "x86_64"}, false},
    {"'includes':{'arches':['LOONG64']}", {.abi = "loong64"}, false},
    {"'includes':{'caps':['CAP_KILL','CAP_CHOWN']}", {0}, true},
    {"'includes':{'caps':['CAP_KILL','CAP_BPF']}", {0}, false},
    {"'includes':{'caps':['CAP_KILL','CAP_BPF']}", {.capabilities = CAPS("bpf", "CAP_KILL")}, true},
    {"'includes':{'caps':['CAP_KILL']}", {.capabilities = CAPS(NULL)}, false},
    {"'includes':{'caps':['KILL']}", {0}, false},
    {"'excludes':{'caps':['CAP_BPF','CAP_KILL']}", {0}, false},
    {"'excludes':{'caps':['CAP_BPF']}", {0}, true},
    {"'includes':{'minKernel':'4.8'}", {.kernel = "4.10.3-generic"}, true},
    {"'includes':{'minKernel':'4.8'}", {.kernel = "4.8"}, true},
    {"'includes':{'minKernel':'4.8'}", {.kernel = "3.19"}, false},
    {"'excludes':{'minKernel':'4.8'}", {.kernel = "4.8"}, false},
    {"'excludes':{'minKernel':'4.8'}", {.kernel = "4.7"}, true},
};

/* One cache serves every row, twice over, so no target can get another's filter. */
START_TEST(templates_select_rules_for_the_target)
{
    struct scbpf_context *context = context_with(scratch("cache"), "");
    for (int round = 0; round < 2 * LENGTH(templates); round++) {
        const int i = round % LENGTH(templates);
        const char *text =
            json(format(PROFILE(ERRNO, RULE_WITH(read, ALLOW, ",%s")), templates[i].selector));
        ck_assert_msg(VERDICT(compile_in(context, text, &templates[i].target), NULL, "read", 0) ==
                          (templates[i].selected ? ALLOW : ERRNO(EPERM)),
                      "row %d", i);
    }
}
END_TEST

START_TEST(podmans_name_for_loongarch64_is_no_mistake)
{
    const char *text = PROFILE(ERRNO, RULE_WITH(read, ALLOW, ",'includes':{'arches':['loong64']}"));
    compile(json(text), TARGET(.abi = "x86_64", .strict = true));
    ck_assert_str_eq(scbpf_abi_find("loong64")->name, "loongarch64");
}
END_TEST

#define MAPS(main, subs) "{'architecture':'SCMP_ARCH_" #main "','subArchitectures':[" subs "]}"

static const struct {
    const char *entries;
    uint32_t x86, x32;
} arch_maps[] = {
    {MAPS(X86_64, "'SCMP_ARCH_X32'") "," MAPS(X86_64, "'SCMP_ARCH_X86'"), KILL, ALLOW},
    {MAPS(X86_64, "") "," MAPS(X86_64, "'SCMP_ARCH_X86'"), KILL, KILL},
    {MAPS(NATIVE, "'SCMP_ARCH_X86'"), KILL, KILL},
    {MAPS(NATIVE, "'SCMP_ARCH_X32'") "," MAPS(X86_64, "'SCMP_ARCH_X86'"), ALLOW, KILL},
    {MAPS(AMD64, "'SCMP_ARCH_X86'") "," MAPS(x86_64, "'SCMP_ARCH_X32'"), KILL, KILL},
    {"{'architecture':'X86_64','subArchitectures':['SCMP_ARCH_X86']}", KILL, KILL},
    {"null," MAPS(X86, "'SCMP_ARCH_X32'") "," MAPS(X86_64, "'SCMP_ARCH_X86'"), ALLOW, KILL},
};

START_TEST(only_the_first_arch_map_entry_for_the_target_counts)
{
    const char *text = format(PROFILE_WITH(ALLOW, "'archMap':[%s],", ""), arch_maps[_i].entries);
    const struct scbpf_filter *filter = compile(json(text), X86_64);
    ck_assert_uint_eq(VERDICT(filter, "x86_64", "read", 0), ALLOW);
    ck_assert_uint_eq(VERDICT(filter, "x86", "read", 0), arch_maps[_i].x86);
    ck_assert_uint_eq(VERDICT(filter, "x32", "read", 0), arch_maps[_i].x32);
}
END_TEST

START_TEST(a_config_brings_its_bounding_set)
{
    const char *pattern = "{'process':{'capabilities':%s},'linux':{'seccomp':" PROFILE(
        ERRNO, RULE_WITH(bpf, ALLOW, ",'includes':{'caps':['CAP_BPF']}")) "}}";
    const char *config = json(format(pattern, "{'bounding':['CAP_BPF']}"));
    ck_assert_uint_eq(VERDICT(compile(config, NULL), NULL, "bpf", 0), ALLOW);
    ck_assert_uint_eq(VERDICT(compile(config, TARGET(.capabilities = CAPS(NULL))), NULL, "bpf", 0),
                      ERRNO(1));
    ck_assert_uint_eq(VERDICT(compile(json(format(pattern, "['CAP_BPF']")), NULL), NULL, "bpf", 0),
                      ALLOW);
    ck_assert_uint_eq(VERDICT(compile(json(format(pattern, "{}")), NULL), NULL, "bpf", 0),
                      ERRNO(1));
}
END_TEST

#define OBJECT(spec) "{'kind':'SeccompProfile','spec':" spec "}"
#define TRAP_WITH(members) PROFILE(ALLOW, RULE_WITH(kill, TRAP, members))

static const struct {
    const char *spec, *on_the_node, *warns_at;
} operated[] = {
    {PROFILE(ALLOW, RULE_WITH(kill, ERRNO, ERRNO_RET(0))), PROFILE(ALLOW, RULE(kill, ERRNO)),
     "$.spec.syscalls[0].errnoRet"},
    {PROFILE(ALLOW, RULE_WITH(kill, TRACE, ERRNO_RET(0))), PROFILE(ALLOW, RULE(kill, TRACE)),
     "$.spec.syscalls[0].errnoRet"},
    {PROFILE_WITH(ERRNO, "'flags':[],", ""), PROFILE(ERRNO, ""), "$.spec.flags"},
    {PROFILE_WITH(ERRNO, "'defaultErrnoRet':38,", ""), PROFILE(ERRNO, ""),
     "$.spec.defaultErrnoRet"},
    {PROFILE_WITH(ERRNO, "'defaultErrno':'ENOSYS',", ""), PROFILE(ERRNO, ""),
     "$.spec.defaultErrno"},
    {PROFILE_WITH(ALLOW, "'archMap':[" MAPS(X86_64, "'SCMP_ARCH_X86'") "],", ""),
     PROFILE(ALLOW, ""), "$.spec.archMap"},
    {PROFILE_WITH(ALLOW, "'Architectures':['SCMP_ARCH_X86'],", ""), PROFILE(ALLOW, ""),
     "$.spec.Architectures"},
    {PROFILE(ALLOW, RULE_WITH(kill, ERRNO, ",'errno':'EROFS'")), PROFILE(ALLOW, RULE(kill, ERRNO)),
     "$.spec.syscalls[0].errno"},
    {TRAP_WITH(",'name':'read'"), TRAP_WITH(""), "$.spec.syscalls[0].name"},
    {TRAP_WITH(",'includes':{'caps':['CAP_BPF']}"), TRAP_WITH(""), "$.spec.syscalls[0].includes"},
    {TRAP_WITH(",'excludes':{'arches':['amd64']}"), TRAP_WITH(""), "$.spec.syscalls[0].excludes"},
    {TRAP_WITH(IF("{'index':1,'op':'SCMP_CMP_EQ','Value':9}")), TRAP_WITH(IF(ARG(1, EQ, 0))),
     "$.spec.syscalls[0].args[0].Value"},
    {TRAP_WITH(",'name':'','includes':{},'comment':'x'"), TRAP_WITH(""), NULL},
    {PROFILE_WITH(ERRNO, "'flags':['SECCOMP_FILTER_FLAG_LOG'],'state':'Enabled',", CLEAN_RULES),
     PROFILE_WITH(ERRNO, "'flags':['SECCOMP_FILTER_FLAG_LOG'],", CLEAN_RULES), NULL},
};

START_TEST(a_kubernetes_object_means_what_reaches_the_node)
{
    struct scbpf_context *context = context_with(scratch("cache"), "");
    const struct scbpf_filter *expected = compile(json(operated[_i].on_the_node), X86_64);
    for (int miss_then_hit = 0; miss_then_hit < 2; miss_then_hit++) {
        struct scbpf_filter *filter =
            compile_in(context, json(format(OBJECT("%s"), operated[_i].spec)), X86_64);
        ck_assert_str_eq(scbpf_filter_key(filter), scbpf_filter_key(expected));
        ck_assert_uint_eq(scbpf_filter_flags(filter), scbpf_filter_flags(expected));
        const struct scbpf_diagnostic *warning = diagnostic_of(filter, "operator-drops");
        ck_assert_pstr_eq(warning ? warning->path : NULL, operated[_i].warns_at);
        ck_assert_ptr_null(diagnostic_of(filter, "unknown-key"));
    }
}
END_TEST

START_TEST(flags_and_listener_come_with_every_hit)
{
    struct scbpf_context *context = context_with(scratch("cache"), "");
    const char *full = json(PROFILE_WITH(ALLOW,
                                         "'flags':['SECCOMP_FILTER_FLAG_TSYNC','SECCOMP_FILTER_"
                                         "FLAG_LOG','SECCOMP_FILTER_FLAG_SPEC_ALLOW',"
                                         "'SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV'],'listenerPath':"
                                         "'/run/a','listenerMetadata':'é\\n',",
                                         RULE(mount, NOTIFY)));
    for (int source = SCBPF_SOURCE_COMPILED; source <= SCBPF_SOURCE_CACHE; source++) {
        const struct scbpf_filter *filter = compile_in(context, full, NULL);
        ck_assert_int_eq(scbpf_filter_source(filter), source);
        ck_assert_uint_eq(scbpf_filter_flags(filter), 0x2f);
        ck_assert_str_eq(scbpf_filter_listener_path(filter), "/run/a");
        ck_assert_str_eq(scbpf_filter_listener_metadata(filter), "é\n");
    }
    const struct scbpf_filter *bare =
        compile_in(context, json(PROFILE_WITH(ALLOW, "'flags':[],", RULE(mount, NOTIFY))), NULL);
    ck_assert_int_eq(scbpf_filter_source(bare), SCBPF_SOURCE_CACHE);
    ck_assert_uint_eq(scbpf_filter_flags(bare), SCBPF_FLAG_NEW_LISTENER);
    ck_assert_ptr_null(scbpf_filter_listener_path(bare));
}
END_TEST

START_TEST(a_diagnostic_has_its_position_after_a_hit_too)
{
    struct scbpf_context *context = context_with(scratch("cache"), "");
    const char *text = json("{'defaultAction':'SCMP_ACT_LOG',\r'é':1,\r\n'syscalls':[{'names':\n"
                            "  ['read', 'raed'],'action':'SCMP_ACT_ALLOW'}]}");
    for (int source = SCBPF_SOURCE_COMPILED; source <= SCBPF_SOURCE_CACHE; source++) {
        struct scbpf_filter *filter = compile_in(context, text, NULL);
        ck_assert_int_eq(scbpf_filter_source(filter), source);
        const struct scbpf_diagnostic *key = diagnostic_of(filter, "unknown-key");
        const struct scbpf_diagnostic *name = diagnostic_of(filter, "unknown-syscall");
        ck_assert_str_eq(format("%u:%u %u:%u", key->line, key->column, name->line, name->column),
                         "2:1 4:12");
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_diagnostic_has_its_position_after_a_hit_too);
    tcase_add_loop_test(tests, bad_input_names_the_cause_and_the_place, 0, LENGTH(refused));
    tcase_add_test(tests, a_key_with_a_zero_character_is_another_key);
    tcase_add_loop_test(tests, the_largest_number_is_told_from_the_next, 0, 10);
    tcase_add_test(tests, nothing_hides_behind_a_zero_byte);
    tcase_add_loop_test(tests, a_profile_as_people_save_it_reads_like_a_clean_one, 0,
                        LENGTH(respelled));
    tcase_add_test(tests, templates_select_rules_for_the_target);
    tcase_add_test(tests, podmans_name_for_loongarch64_is_no_mistake);
    tcase_add_loop_test(tests, only_the_first_arch_map_entry_for_the_target_counts, 0,
                        LENGTH(arch_maps));
    tcase_add_test(tests, a_config_brings_its_bounding_set);
    tcase_add_loop_test(tests, a_kubernetes_object_means_what_reaches_the_node, 0,
                        LENGTH(operated));
    tcase_add_test(tests, flags_and_listener_come_with_every_hit);
}
