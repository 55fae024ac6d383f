// A model under test may change. But a gate that tests something else in its place no longer checks what is shipped.
import { isDeepStrictEqual } from 'node:util'
import { listNames, printable } from '../../base/text.ts'
import type { ModelTerms } from '../../gates/engine/terms.ts'
import type { Remark } from './comparison.ts'

/** The options of the built-in backends that take the place of what a model's files say. */
const OVERRIDES = ['labels', 'pooling', 'normalize', 'prompts', 'chatTemplate', 'image', 'endsIn', 'processorOptions']

export function compareStandIns(option: string, then: ModelTerms, now: ModelTerms): Remark[] {
  if (!then.made_by || !now.made_by) return []
  const [before, after] = [then.made_by, now.made_by]
  const overrides = OVERRIDES.filter(
    (name) => name in after.settings && !isDeepStrictEqual(before.settings[name], after.settings[name]),
  )
  const borrowed = (then.borrowed && now.borrowed?.filter((name) => !then.borrowed!.includes(name))) ?? []
  const hasMoved = then.path !== undefined && now.path !== undefined && then.path !== now.path
  const [from, to] = [then, now].map(({ path }) => printable(path || 'a file outside the project', 100))
  const sha256 = before.files[0]?.sha256
  const remarks: (Remark | false)[] = [
    overrides.length > 0 && [
      'weakening',
      `the ${option} now sets ${listNames(overrides)}, so a fault there in the model's own files is not seen`,
    ],
    borrowed.length > 0 && [
      'weakening',
      `the ${option} now takes ${listNames(borrowed)} from another folder, so a fault in the model's own is not seen`,
    ],
    hasMoved &&
      (sha256 && sha256 === after.files[0]?.sha256
        ? ['weakening', `the ${option} now reads the base's model from ${to}, so ${from} is no longer checked`]
        : ['other', `the ${option} now reads ${to}, in place of ${from}`]),
  ]
  return remarks.filter((one) => one !== false)
}
