// The environment variables that Greenlight reads. stack/env.ts adds those that each provider and platform defines.
import * as is from './value-types.ts';

export interface Setting<Value = unknown> extends is.ValueType<Value> {
  meaning: string;
  default?: Value;
}

export function setting<Value>(type: is.ValueType<Value>, meaning: string): Setting<Value | undefined>;
export function setting<Value>(type: is.ValueType<Value>, meaning: string, byDefault: Value): Setting<Value>;
export function setting(type: is.ValueType, meaning: string, byDefault?: unknown): Setting {
  return { ...type, meaning, default: byDefault };
}

const key = is.secret(is.text);
const longKey = is.secret(is.matching(/^.{32}/s, '32 or more random characters (openssl rand -base64 32)'));
const payloadKeys = is.secret(
  is.matching(
    /^(off *, *)?[^\s,]{32,}( *, *[^\s,]{32,})*$/,
    'keys of 32 or more random characters (openssl rand -base64 32), with commas between',
  ),
);
const postgresUrl = is.secret(is.matching(/^postgres(ql)?:\/\//, 'like postgres://user:password@host:5432/name'));
const listenAddress = is.matching(/^.+:\d+$/, 'an address such as 0.0.0.0:9464');
const modelName = is.matching(/^[\w.-]+$/, 'a name, such as base or small.en');
const deploymentName = is.matching(/^[^.]+$/, 'a name with no dot');
const logLevel = is.oneOf('trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent');
const preset = is.oneOf('ultrafast', 'superfast', 'veryfast', 'faster', 'fast', 'medium', 'slow', 'slower', 'veryslow');
const EACH_HAS_ONE = "By default, the provider's own.";
export const WHISPER_MODELS = 'https://huggingface.co/ggerganov/whisper.cpp/resolve/main';

/** Read by the worker, the API and commands. */
const shared = {
  GREENLIGHT_DATABASE_URL: setting(postgresUrl, 'Your own Postgres, in place of the embedded one.'),
  GREENLIGHT_STORAGE_URL: setting(is.secret(is.storageUrl), 'Where media is kept. By default, storage/ in the home.'),
  AWS_ACCESS_KEY_ID: setting(
    key,
    "The bucket's access key, unless its URL holds one. By default, AWS's credential chain.",
  ),
  AWS_SECRET_ACCESS_KEY: setting(key, "The bucket's secret key, unless its URL holds one."),
  AWS_SESSION_TOKEN: setting(key, 'Goes with temporary keys.'),
  AWS_PROFILE: setting(is.text, "The profile in AWS's own files to take keys from, if none are set."),
  AWS_ENDPOINT_URL: setting(is.text, "The bucket's host, unless its URL has ?endpoint=.", 'https://s3.amazonaws.com'),
  AWS_REGION: setting(is.text, "The bucket's region, unless its URL has ?region=."),
  TEMPORAL_ADDRESS: setting(is.text, 'The host:port of your own Temporal, in place of the embedded one.'),
  TEMPORAL_NAMESPACE: setting(is.text, 'The namespace on your own Temporal, if it is not "default".'),
  TEMPORAL_API_KEY: setting(key, 'The key to your own Temporal. It turns TLS on.'),
  TEMPORAL_TLS: setting(is.boolean, 'Turns TLS on or off, whatever the other settings imply.'),
  TEMPORAL_TLS_CLIENT_CERT_PATH: setting(is.path, 'The client certificate, for mutual TLS.'),
  TEMPORAL_TLS_CLIENT_KEY_PATH: setting(is.path, "The client certificate's key."),
  TEMPORAL_TLS_SERVER_CA_CERT_PATH: setting(is.path, 'The certificate of a private certificate authority.'),
  TEMPORAL_TLS_SERVER_NAME: setting(is.text, "The name on the server's certificate, if it is not the host's."),
  TEMPORAL_TLS_CLIENT_CERT_DATA: setting(is.text, 'The client certificate itself, in place of its path.'),
  TEMPORAL_TLS_CLIENT_KEY_DATA: setting(key, "The client certificate's key itself, in place of its path."),
  TEMPORAL_TLS_SERVER_CA_CERT_DATA: setting(is.text, "The authority's certificate itself, in place of its path."),
  TEMPORAL_PROFILE: setting(is.text, 'A profile in temporal.toml that describes your own Temporal.'),
  TEMPORAL_CONFIG_FILE: setting(is.path, 'That file. With neither of these two set, no temporal.toml is read.'),
  GREENLIGHT_TASK_QUEUE: setting(
    is.text,
    'The task queue. Media work uses this name plus "-media" and "-media-parts".',
    'greenlight',
  ),
  GREENLIGHT_PAYLOAD_KEYS: setting(
    payloadKeys,
    'The first encrypts what Temporal stores, unless it is "off". All decrypt.',
  ),
  GREENLIGHT_PAYLOAD_CODEC: setting(is.path, 'A module that exports a Temporal `payloadCodec` of your own.'),
  GREENLIGHT_SECRET_KEY: setting(longKey, 'Seals accounts, keys and webhook secrets. Needed with your own Postgres.'),
  GREENLIGHT_SECRET_KEY_FILE: setting(is.path, 'Holds that key, and is made if missing. By default, in the home.'),
  GREENLIGHT_PUBLIC_URL: setting(is.url, 'The origin in links and signed addresses, and that providers call.'),
  GREENLIGHT_MEDIA_ORIGIN: setting(is.urlOrigin, 'One private origin that media and feeds may be read from.'),
  GREENLIGHT_FFMPEG: setting(is.program, 'The ffmpeg to use, with ffprobe beside it.'),
  GREENLIGHT_FLITE: setting(is.program, 'The flite to use for the draft voice.'),
  GREENLIGHT_CACHE: setting(is.path, 'Where missing programs are installed. By default, ~/.cache/greenlight.'),
  GREENLIGHT_LOG_LEVEL: setting(logLevel, 'The least severe level that is logged.', 'info'),
  OTEL_EXPORTER_OTLP_ENDPOINT: setting(
    is.text,
    'An OpenTelemetry collector, such as http://host:4318. Turns on traces.',
  ),
  OTEL_EXPORTER_OTLP_HEADERS: setting(key, 'Sent to the collector, as name=value,name=value.'),
  OTEL_EXPORTER_OTLP_PROTOCOL: setting(is.text, 'http/protobuf or http/json.', 'http/protobuf'),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: setting(is.text, 'The whole address for traces, in place of the endpoint above.'),
  OTEL_EXPORTER_OTLP_TRACES_HEADERS: setting(key, 'Added to the headers above.'),
  OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: setting(is.text, 'In place of the protocol above.'),
  OTEL_SERVICE_NAME: setting(is.text, 'By default, greenlight-api, greenlight-worker or greenlight-client.'),
  OTEL_RESOURCE_ATTRIBUTES: setting(is.text, 'Describes the process in its spans, as name=value,name=value.'),
  OTEL_TRACES_EXPORTER: setting(is.text, 'Traces are off unless it names otlp.', 'otlp'),
  OTEL_SDK_DISABLED: setting(is.text, '"true" turns traces off.'),
};

const worker = {
  OPENAI_API_KEY: setting(key, 'Turns on a model as planner, film director and critic.'),
  OPENAI_BASE_URL: setting(is.url, 'An OpenAI-compatible server for that model. A local one needs no key.'),
  OPENAI_ORG_ID: setting(is.text, 'The OpenAI organisation to bill.'),
  OPENAI_PROJECT_ID: setting(is.text, 'The OpenAI project to bill.'),
  GREENLIGHT_PLANNER_MODEL: setting(is.text, 'The model that plans and directs.', 'gpt-6.2-sol'),
  GREENLIGHT_CRITIC_MODEL: setting(is.text, `The model that judges takes, or "off". By default, the planner's.`),
  GREENLIGHT_MODEL_TIMEOUT_SECONDS: setting(is.positive, 'For one call to the model, with its retries.', 120),
  GREENLIGHT_SEND_SECONDS: setting(is.positive, `For a purchase to be sent and answered. ${EACH_HAS_ONE}`),
  GREENLIGHT_SEARCH_SECONDS: setting(is.positive, `To search for an unanswered purchase. ${EACH_HAS_ONE}`),
  GREENLIGHT_REFUND_SECONDS: setting(is.positive, "Before a charge that the provider's records lack is refunded.", 900),
  GREENLIGHT_JOB_SECONDS: setting(is.positive, `For a job to finish and download. ${EACH_HAS_ONE}`),
  GREENLIGHT_PROVIDER_LIMIT: setting(is.wholeFrom(1), `Jobs in flight at one account. ${EACH_HAS_ONE}`),
  GREENLIGHT_PROVIDER_POLLS: setting(is.positive, `Checks a second on one account's jobs. ${EACH_HAS_ONE}`),
  GREENLIGHT_FILM_HISTORY_EVENTS: setting(is.wholeFrom(100), 'Events before a film continues as new.', 1200),
  GREENLIGHT_POST_POLL_SECONDS: setting(is.positive, "The least time between checks of a post's status.", 3),
  GREENLIGHT_X264_PRESET: setting(preset, "x264's preset. By default, veryfast tuned for camera footage."),
  GREENLIGHT_X264_CRF: setting(is.between(1, 51), "x264's quality. Lower is better and larger.", 20),
  GREENLIGHT_LOUDNESS: setting(is.offOr(is.between(-36, -6)), 'LUFS of every output. "off" stops all levelling.'),
  GREENLIGHT_RENDER_CACHE_MB: setting(
    is.between(0, 1e9),
    "The size that a machine's render cache is trimmed to.",
    5000,
  ),
  GREENLIGHT_SHARED_CACHE_MB: setting(is.between(0, 1e9), 'The same, for the one that workers share in storage.', 5000),
  GREENLIGHT_WORKER_MEMORY_MB: setting(
    is.wholeFrom(1000),
    "The memory that a worker's renders keep within. By default, all that its machine or container has.",
  ),
  GREENLIGHT_WHISPER: setting(
    is.program,
    'whisper.cpp\'s program, or "off". By default whisper-cli, which is installed when first needed.',
  ),
  GREENLIGHT_WHISPER_MODEL: setting(modelName, "whisper.cpp's model, as in ggml-base.bin.", 'base'),
  GREENLIGHT_WHISPER_MODELS: setting(is.pathOrUrl, 'The folder that holds it, or where to fetch it.', WHISPER_MODELS),
  GREENLIGHT_TRANSCRIBE_URL: setting(is.url, 'An OpenAI-compatible speech server, in place of whisper.cpp.'),
  GREENLIGHT_TRANSCRIBE_MODEL: setting(
    is.text,
    "The speech server's model. By default, whisper-1, or gpt-transcribe where that is gone.",
  ),
  GREENLIGHT_TRANSCRIBE_KEY: setting(key, "The speech server's key."),
  GREENLIGHT_SPEECH_LANGUAGE: setting(is.text, 'The language spoken, such as "de". By default it is detected.'),
  GREENLIGHT_WORKER_METRICS: setting(listenAddress, 'Where the worker serves its Prometheus metrics.'),
  TEMPORAL_DEPLOYMENT_NAME: setting(
    deploymentName,
    "Turns on Temporal's Worker Versioning, in this Worker Deployment.",
  ),
  TEMPORAL_WORKER_BUILD_ID: setting(is.text, "This worker's build in that deployment, such as its image's tag."),
};

const api = {
  GREENLIGHT_PORT: setting(is.port, "The API's port. By default, a free one for `up` and 8420 for `serve`."),
  GREENLIGHT_TEMPORAL_UI: setting(is.text, "Where the console's links to Temporal lead."),
  GREENLIGHT_DELIVERY_URL: setting(
    is.storageUrl,
    'The folder or bucket under which HTTP callers may have files delivered.',
  ),
};

const command = {
  GREENLIGHT_HOME: setting(is.path, "The embedded stack's data. By default, ~/.local/share/greenlight."),
  GREENLIGHT_WORKER: setting(is.oneOf('embedded', 'external'), '"external" starts no background worker.', 'embedded'),
  GREENLIGHT_TEMPORAL: setting(is.program, 'The Temporal CLI that runs the embedded server.'),
  GREENLIGHT_POSTGRES: setting(is.program, 'The postgres that runs the embedded server, with initdb beside it.'),
  GREENLIGHT_URL: setting(is.text, 'A Greenlight server to call, as with --server. Nothing starts locally.'),
  GREENLIGHT_KEY: setting(key, 'The key to that server.'),
  GREENLIGHT_WORKSPACE: setting(is.text, 'The workspace to act in, as with --workspace.'),
};

/** The operating system's own variables. */
const system = {
  PATH: setting(is.text, 'Where programs are looked for.', ''),
  USER: setting(is.text, "The name under which a command's actions are recorded."),
  XDG_DATA_HOME: setting(is.path, 'Replaces ~/.local/share in the default home.'),
  XDG_CONFIG_HOME: setting(is.path, 'Replaces ~/.config as the place of temporalio/temporal.toml.'),
  XDG_CACHE_HOME: setting(is.path, 'Replaces ~/.cache in the default cache.'),
};

/** Grouped by the process that reads them. */
export const CORE_SETTINGS = { shared, worker, api, command, system };
