import { join, relative } from 'node:path'
import { GateInputError } from '../../base/errors.ts'
import { formatCount } from '../../base/text.ts'
import { encodeBaseline, readBaseline } from '../../formats/baseline/file.ts'
import { baselineFileName, baselineFolder } from '../../formats/baseline/location.ts'
import { showPath, writeAtomically } from '../../formats/files.ts'
import { describeMaker, makerChanges } from './made-by.ts'
import type { BaselinePlace, BaselineStore } from './store.ts'

/** `browser` names the one in which the outputs were computed. */
export async function openBaselineFile(
  { testFile, name, kind }: BaselinePlace,
  browser?: string,
): Promise<BaselineStore> {
  const file = baselineFileName(name, kind)
  const path = join(baselineFolder(testFile), file)
  const shownPath = showPath(relative(process.cwd(), path))
  return {
    file,
    shownPath,
    read: () => readBaseline(path),
    async write(value, madeBy, maxBytes) {
      const bytes = encodeBaseline({ name, kind, value, madeBy: await describeMaker(madeBy, browser) })
      if (bytes.length > maxBytes) {
        const sizes = `would take ${formatCount(bytes.length)} bytes, and maxBytes is ${formatCount(maxBytes)}`
        throw new GateInputError(`${shownPath} ${sizes}. Keep a part of the outputs, or raise maxBytes.`)
      }
      await writeAtomically(path, bytes)
    },
    makerChanges: async (then, now) => makerChanges(then, await describeMaker(now, browser)),
  }
}
