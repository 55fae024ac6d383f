import { execFileSync, spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { PYTHON } from './python.ts'

const PHOTOGRAPHS = `import sys, pathlib, importlib.util
from PIL import Image, ImageOps
data = pathlib.Path(importlib.util.find_spec("skimage").origin).parent / "data"
names = ["astronaut.png", "coffee.png", "motorcycle_left.png", "chelsea.png", "camera.png", "motorcycle_right.png"]
views = {
    "whole": lambda image: image,
    "mirrored": ImageOps.mirror,
    "cropped": lambda image: image.crop((image.width // 8, 0, image.width, image.height * 7 // 8)),
    "tilted": lambda image: image.rotate(8, Image.Resampling.BICUBIC),
}
for view, name in [(view, name) for view in views for name in names][: int(sys.argv[2])]:
    path = pathlib.Path(sys.argv[1], f"{view}-{name}")
    views[view](Image.open(data / name)).save(path)
    print(path)`

/** Writes up to 24 views of scikit-image's sample photographs, and gives their paths. */
export function writePhotographs(folder: string, count = 24): string[] {
  return execFileSync(PYTHON, ['-c', PHOTOGRAPHS, folder, String(count)], { encoding: 'utf8' })
    .trim()
    .split('\n')
}

/** Arguments for `context.skip`, which shows the reason. */
export const WITHOUT_ESPEAK: [boolean, string] = [
  spawnSync('espeak-ng', ['--version']).status !== 0,
  'needs espeak-ng on PATH',
]

export const SENTENCES = [
  'The weather is very nice today, so we will walk to the station.',
  'Please send me the report before the end of the week.',
  'I would like to change the address on my account.',
  'The children are playing in the garden behind the house.',
  'Can you tell me when the next train leaves for London?',
  'We have been waiting for more than an hour.',
  'My computer stopped working after the last update.',
  'Thank you for calling, and have a wonderful evening.',
  'She opened the window and looked at the mountains.',
  'There is no milk left, so I am going to the shop.',
  'The meeting has been moved to the second floor.',
  'Turn left at the corner and follow the river.',
  'He forgot his password and could not read his messages.',
  'Our new office is much bigger than the old one.',
  'The doctor said that I should drink more water.',
  'It was the best book that I have ever read.',
  'Do not forget to close the door when you leave.',
  'The price of the ticket includes breakfast and dinner.',
  'They decided to stay at home because of the rain.',
  'I have a question about the payment that I made yesterday.',
  'The library is open every day except Sunday.',
  'Music makes the long journey feel much shorter.',
  'Everyone in the village knows the story of the bridge.',
  'We need to finish this project before the summer.',
]

// whisper-tiny mishears a fifth of espeak-ng's own voice, so that any rounding tips it. espeak-ng gives only the phonemes.
const SPEECH = `import json, subprocess, sys, wave, numpy, onnxruntime
from huggingface_hub import hf_hub_download
voice = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
model, config = (hf_hub_download("rhasspy/piper-voices", voice + ending) for ending in ("", ".json"))
config = json.load(open(config, encoding="utf-8"))
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session, known = onnxruntime.InferenceSession(model, options), config["phoneme_id_map"]
for path, text in json.load(sys.stdin):
    clauses = subprocess.check_output(["espeak-ng", "-q", "--ipa", "-v", "en-us", text], encoding="utf-8").splitlines()
    phonemes = ", ".join(clause.strip() for clause in clauses) + text[-1]
    ids = [id for one in "^" + phonemes if one in known for id in known[one] + known["_"]] + known["$"]
    without_noise = numpy.float32([0, 1, 0])
    (sound,) = session.run(None, {"input": [ids], "input_lengths": [len(ids)], "scales": without_noise})
    with wave.open(path, "wb") as file:
        file.setparams((1, 2, config["audio"]["sample_rate"], 0, "NONE", ""))
        file.writeframes((sound.clip(-1, 1) * 32767).astype("<i2").tobytes())`

/** Writes each text as a Piper voice speaks it, at 22,050 Hz, and gives the paths. */
export function writeSpeech(folder: string, texts = SENTENCES): string[] {
  const clips = texts.map((text, at) => [join(folder, `speech-${String(at).padStart(2, '0')}.wav`), text])
  execFileSync(PYTHON, ['-c', SPEECH], { input: JSON.stringify(clips), stdio: 'pipe' })
  return clips.map(([path]) => path)
}
