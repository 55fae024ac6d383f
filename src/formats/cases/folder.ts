import { readdirSync, realpathSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { GateInputError } from '../../base/errors.ts'
import { listNames, plural } from '../../base/text.ts'
import { fileError, showPath } from '../files.ts'
import type { Holds, CaseRows } from './case.ts'

export const MEDIA = {
  image: /\.(png|jpe?g|webp|gif|bmp|tiff?|avif|heic)$/i,
  audio: /\.(wav|flac|mp3|ogg|oga|opus|m4a|aac|aiff?|webm)$/i,
}

/** A row for each image or audio file, in order of name. For a classifier, its top subfolder is its `expected`. */
export function readFolder(
  path: string,
  holds: Holds | undefined,
  labelled: boolean,
): CaseRows & { media: keyof typeof MEDIA } {
  const name = showPath(path)
  if (holds && holds !== 'image' && holds !== 'audio')
    throw new GateInputError(
      `${name} is a folder, which can hold only images or audio. This task needs a file of cases.`,
    )
  const all = filesUnder(path, '', []).sort()
  // macOS leaves a `._cat.png` beside a copied file, and Jupyter a copy under `.ipynb_checkpoints`.
  const visible = all.filter((file) => !/(^|\/)(\.|__MACOSX\/)/.test(file))
  const found = (holds ? [holds] : (['image', 'audio'] as const)).filter((one) =>
    visible.some((file) => MEDIA[one].test(file)),
  )
  const [media] = found
  if (found.length > 1) throw new GateInputError(`${name} holds both images and audio. Give each a folder of its own.`)
  if (!media) {
    const others = all.length > 0 ? `, only ${listNames(all)}` : ''
    throw new GateInputError(`${name} holds no ${holds ?? 'image or audio'} file${others}`)
  }

  const files = visible.filter((file) => MEDIA[media].test(file))
  const taken = new Set(files)
  const left = all.filter((file) => !taken.has(file))
  const field = media === 'image' && !holds ? 'image' : 'state'
  const rows = files.map((file) => ({
    [field]: file,
    ...(labelled && file.includes('/') && { expected: file.split('/')[0] }),
  }))
  const notes =
    left.length > 0
      ? [
          `${name}: ${plural(left.length, 'file')} left out, as hidden or not ${media === 'image' ? 'an image' : 'audio'}: ${listNames(left)}`,
        ]
      : []
  return { name, rows, place: (at) => showPath(join(path, files[at]!)), folder: path, untyped: true, media, notes }
}

/** Links are followed, as in a Hugging Face cache. One that leads nowhere is listed, so that it is refused or noted. */
function filesUnder(root: string, prefix: string, parents: string[]): string[] {
  const folder = join(root, prefix)
  try {
    const real = realpathSync(folder)
    if (parents.includes(real)) throw new GateInputError(`${showPath(folder)} links to a folder that holds it`)
    return readdirSync(folder).flatMap((entry) =>
      statSync(join(folder, entry), { throwIfNoEntry: false })?.isDirectory()
        ? filesUnder(root, `${prefix}${entry}/`, [...parents, real])
        : prefix + entry,
    )
  } catch (error) {
    throw fileError('read', folder, error)
  }
}
