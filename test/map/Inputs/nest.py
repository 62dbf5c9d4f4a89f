"""Prints the IR of a function that is inlined into itself DEPTH times: nest.py DEPTH"""

import sys

last = 4 + int(sys.argv[1])
print(f"""
define void @nest() !dbg !3 {{
  ret void, !dbg !{last}
}}
!llvm.dbg.cu = !{{!0}}
!llvm.module.flags = !{{!2}}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "nest.c", directory: "/src")
!2 = !{{i32 2, !"Debug Info Version", i32 3}}
!3 = distinct !DISubprogram(name: "nest", file: !1, line: 1, type: !DISubroutineType(types: !{{}}),
                            spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)""")
for number in range(5, last + 1):
    print(f"!{number} = !DILocation(line: 1, scope: !3, inlinedAt: !{number - 1})")
