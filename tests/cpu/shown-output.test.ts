import { expect, test } from 'vitest'
import { missingLines } from '../support/shown-output.ts'

test("a page's output may differ from the program's in figures and spacing, and in nothing else", () => {
  const printed = 'Passed\r\n  cosine   0.99,  needs 0.94 | more\r\nDone'
  expect(missingLines('Passed\n\ncosine 0.9866, needs 0.94 | …', printed)).toEqual([])
  expect(missingLines('Failed\ncosine 0.99, of 0.94', printed)).toEqual(['Failed', 'cosine 0.99, of 0.94'])
  expect(missingLines('Done\nPassed', printed)).toEqual(['Passed'])
})
