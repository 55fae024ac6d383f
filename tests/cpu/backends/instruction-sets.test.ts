import { expect, test } from 'vitest'
import { instructionSetsIn } from '../../../src/backends/instruction-sets.ts'

test.for([
  [
    'x86',
    'model name : X\nflags\t\t: fpu avx2 avx512f avx512_vnni amx_int8 pku\nbugs : avx',
    'amx_int8 avx2 avx512_vnni avx512f',
  ],
  ['Arm', 'Features\t: fp asimd asimddp i8mm sha2 sve2', 'asimd asimddp i8mm sve2'],
  ['a Mac', 'hw.optional.arm.FEAT_DotProd: 1\nhw.optional.arm.FEAT_I8MM: 0\nhw.optional.neon: 1', 'dotprod neon'],
  ['a system that does not say', '', ''],
])('the instruction sets of %s', ([, report, sets]) => {
  expect(instructionSetsIn(report).join(' ')).toBe(sets)
})
