kind: SeccompProfile
metadata: {name: a, namespace: n}
_r: &r {action: SCMP_ACT_ALLOW, args: [{index: 0x1, op: SCMP_CMP_EQ, value: !!int "2"}]}
spec:
  defaultAction: SCMP_ACT_ERRNO
  baseProfileName: b
  syscalls:
  - {<<: *r, names: [kill, read], names: [kill]}
---
kind: SeccompProfile
metadata: {name: b}
spec: {defaultAction: SCMP_ACT_LOG, syscalls: [{names: [kill], action: SCMP_ACT_TRAP, errnoRet: , args: [{op: SCMP_CMP_NE}]}]}
