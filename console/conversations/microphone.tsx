import { Mic, Square } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { InputOf } from '../../client/http.ts';
import { upload } from '../data/files.ts';
import { useAction, write } from '../data/mutations.ts';
import { Button } from '../ui/button.tsx';
import { toast, toastError } from '../ui/toasts.tsx';

function stopTracks({ stream }: MediaRecorder): void {
  for (const track of stream.getTracks()) track.stop();
}

function stopRecording(recorder: MediaRecorder): Promise<Blob> {
  return new Promise((resolve) => {
    recorder.ondataavailable = ({ data }) => resolve(data);
    recorder.stop();
  });
}

async function startRecording(): Promise<MediaRecorder> {
  if (!navigator.mediaDevices) throw new Error('A browser lends its microphone only to HTTPS pages, and to localhost.');
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error) => {
    throw new Error(`The microphone could not be used: ${error.message}.`);
  });
  const recorder = new MediaRecorder(stream);
  recorder.start();
  return recorder;
}

/** Records a request, has it planned, and plays the reply. Speech can never approve a plan. */
export function Microphone({ context }: { context: Omit<InputOf<'speakRequest'>, 'audio'> }) {
  const [recorder, setRecorder] = useState<MediaRecorder>();
  useEffect(() => recorder && (() => stopTracks(recorder)), [recorder]);

  const { mutate, isPending } = useAction(async () => {
    if (!recorder) return setRecorder(await startRecording());
    const speech = await stopRecording(recorder);
    setRecorder(undefined);
    const { id: audio } = await upload(speech, `Spoken request.${speech.type.split(/[/;]/)[1]}`, { as: 'speech' });
    const { reply } = await write('speakRequest', { ...context, audio });
    toast(reply.text);
    // The reply is on screen too, should the browser refuse to play it.
    new Audio(reply.url).play().catch(() => {});
  }, toastError);

  return (
    <Button
      tone={recorder ? 'danger' : 'quiet'}
      icon={recorder ? Square : Mic}
      label={recorder ? 'Stop and send' : 'Speak a request'}
      needs="editor"
      busy={isPending}
      onClick={() => mutate()}
    />
  );
}
