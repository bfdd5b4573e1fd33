// node inspect.js FILE FPS [AVATAR]
// Prints, as JSON, what Khronos's validator finds in a GLB, and what three.js shows on each frame of each clip
// of a GLB or an FBX. With an avatar, the clips play on that file, which is loaded separately.
import { readFileSync } from "node:fs";
import validator from "gltf-validator";
import { AnimationMixer, LoopOnce } from "three";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { FileLoader, note } from "./loading.js";

const [file, fps, avatar] = process.argv.slice(2);
const isFbx = (name) => name.endsWith(".fbx");
const bytes = (name) => new Uint8Array(readFileSync(name));
console.warn = (...words) => errors.push(...(words.join().includes("PropertyBinding") ? [words.join()] : []));

async function load(name) {
  if (!isFbx(name)) return new FileLoader().loadAsync(name);
  const scene = new FBXLoader().parse(bytes(name).buffer, "");
  return { scene, animations: scene.animations };
}

const messages = isFbx(file) ? [] : (await validator.validateBytes(bytes(file), { maxIssues: 0 })).issues.messages;
const errors = messages.filter((each) => each.severity === 0).map((each) => `${each.code} ${each.pointer}`);
const loaded = await load(file);
const { scene } = avatar ? await load(avatar) : loaded;

const clips = {};
for (const clip of loaded.animations) {
  const mixer = new AnimationMixer(scene);
  const action = mixer.clipAction(clip).setLoop(LoopOnce).play();
  action.clampWhenFinished = true;
  clips[clip.name] = { weights: {}, bones: {}, extras: clip.userData, tracks: clip.tracks.map((each) => each.name) };
  for (let frame = 0; frame <= Math.round(clip.duration * fps); frame++) {
    mixer.setTime(frame / fps);
    note(scene, clips[clip.name]);
  }
  mixer.stopAllAction();
}
console.log(JSON.stringify({ errors, clips }));
