import { posix } from 'node:path'
import { given } from '../../base/options.ts'
import { listNames } from '../../base/text.ts'
import { installCommand, peerVersions } from '../../formats/peer.ts'
import { abilitiesWhere } from '../abilities.ts'
import type { Abilities, OpenContext } from '../backend.ts'
import { noting } from '../onnx/doubts.ts'
import { imageClassifier, textClassifier, zeroShotClassifier } from './classifiers.ts'
import { cutsLongTexts } from './counter.ts'
import { detector } from './detector.ts'
import { embedding } from './embedding.ts'
import { dtypesOf, fetchFiles, type ModelFiles } from './files.ts'
import { generator } from './generation.ts'
import { type Head, TRIAL_TEXT } from './head.ts'
import type { Host, Hosted } from './host.ts'
import { LIBRARY, refusal, type TransformersJsOptions } from './options.ts'
import { refuseOtherSetup } from './own-device.ts'
import type { PipelineFacts } from './pipeline.ts'
import { transcriber } from './speech.ts'
import { tagger } from './tagger.ts'
import { ENCODERS, type PipelineTask, taskOf } from './tasks.ts'

const HEADS: Record<PipelineTask, Head> = {
  'feature-extraction': embedding,
  'text-classification': textClassifier,
  'zero-shot-classification': zeroShotClassifier,
  'token-classification': tagger,
  'image-classification': imageClassifier,
  'object-detection': detector,
  'automatic-speech-recognition': transcriber,
  'text-generation': generator,
}

// A gate sends one text a call, with no padding, so it would pass an export whose trace left the mask out.
const IGNORED_MASK =
  'its output does not depend on its attention_mask, so padding may change it. Gate it with batchSize'

const UNCUT =
  'tokenizer_config.json has no model_max_length that the model has positions for, so the pipeline may throw on a long text'

export async function openModel(host: Host, options: TransformersJsOptions, context: OpenContext): Promise<Abilities> {
  refuseOldLibrary()
  const task = taskOf(options)
  const head = HEADS[task]
  const files = await fetchFiles(options, context.signal)
  const { folder, subfolder, config } = files
  const callOptions = given(options.callOptions ?? {})
  let hosted: Hosted | undefined
  const close = async (): Promise<void> => {
    await hosted?.close()
    await files.release()
  }
  try {
    // The dtypes are spelled out, so that the pipeline loads the files that were hashed, on any device.
    const dtypes = dtypesOf(options, config)
    const [first, ...others] = new Set(Object.values(dtypes))
    const forPipeline = { ...options.pipelineOptions, subfolder, dtype: others.length > 0 ? dtypes : first }
    hosted = await host.open(
      { task, folder, files: files.hashed, options: forPipeline, trial: (one) => head.trial(one) },
      context,
    )
    const { pipeline, device } = hosted
    refuseOtherSetup(options, config, device)
    const facts = await pipeline.describe()
    const open = { pipeline, facts, config, options, callOptions, context }
    const abilities = await head.abilities(open)
    const cuts = ENCODERS.includes(task) ? cutsLongTexts(open) : undefined
    if (cuts !== undefined) abilities.outputSettings = { ...abilities.outputSettings, cutsLongTexts: cuts }
    const maskless = ENCODERS.includes(task) && (await pipeline.ignoresMask(TRIAL_TEXT))
    const notes = [
      unhashed(facts, files),
      defaultDtype(options, dtypes),
      maskless && IGNORED_MASK,
      cuts === false && UNCUT,
    ]
    const noted = abilitiesWhere(({ givesOutputs }) => givesOutputs).filter((name) => name in abilities)
    return { ...noting(abilities, Object.fromEntries(noted.map((name) => [name, notes]))), device, close }
  } catch (error) {
    await close()
    throw error
  }
}

/** The peer's range is wider, so that a project on an older one can still install the matchers. */
function refuseOldLibrary(): void {
  const version = peerVersions(LIBRARY, 'onnxruntime-node').versions?.[LIBRARY]
  if (version && parseInt(version) < 4)
    throw refusal(`it needs ${LIBRARY} 4 or later, and ${version} is installed: ${installCommand(`${LIBRARY}@4`)}`)
}

function unhashed({ files: read }: PipelineFacts, { hashed }: ModelFiles): string | false {
  const known = new Set(hashed.map((name) => posix.basename(name)))
  const others = read.filter((name) => !known.has(posix.basename(name)))
  return others.length > 0 && `it also read ${listNames(others)}, which its identity does not hash`
}

function defaultDtype({ dtype = 'auto' }: TransformersJsOptions, dtypes: Record<string, string>): string | false {
  const ran = [...new Set(Object.values(dtypes))].join(' and ')
  return dtype === 'auto' && `it ran as ${ran}, the default in Node. A browser's may be q8, so give the app's dtype`
}
