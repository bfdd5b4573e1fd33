// node inspect.js FILE.glb FPS
// Prints, as JSON, what Khronos's validator finds and what three.js shows on each frame of each clip.
import { readFileSync } from "node:fs";
import validator from "gltf-validator";
import { AnimationMixer, LoopOnce, Texture } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const [file, fps] = process.argv.slice(2);
const bytes = new Uint8Array(readFileSync(file));

const report = await validator.validateBytes(bytes, { maxIssues: 0 });
const errors = report.issues.messages.filter((message) => message.severity === 0);

// Node has no image decoder, and weights do not depend on pictures.
const blankTextures = () => ({ name: "blank", loadTexture: async () => new Texture() });
const { scene, animations } = await new GLTFLoader().register(blankTextures).parseAsync(bytes.buffer, "");

const clips = {};
for (const clip of animations) {
  const mixer = new AnimationMixer(scene);
  const action = mixer.clipAction(clip).setLoop(LoopOnce).play();
  action.clampWhenFinished = true;
  const weights = {};
  const bones = {};
  for (let frame = 0; frame <= Math.round(clip.duration * fps); frame++) {
    mixer.setTime(frame / fps);
    scene.updateMatrixWorld();
    scene.traverse((part) => {
      if (part.isBone) (bones[part.name] ??= []).push([...part.matrixWorld.elements]);
      // A mesh with several materials loads as a group of meshes.
      const owner = part.userData.name ? part : part.parent;
      if (!part.morphTargetDictionary || (owner !== part && owner.children[0] !== part)) return;
      for (const [key, index] of Object.entries(part.morphTargetDictionary)) {
        ((weights[owner.userData.name] ??= {})[key] ??= []).push(part.morphTargetInfluences[index]);
      }
    });
  }
  mixer.stopAllAction();
  clips[clip.name] = { weights, bones };
}
console.log(JSON.stringify({ errors: errors.map((error) => `${error.code} ${error.pointer}`), clips }));
