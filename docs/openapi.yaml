# scripts/update-docs writes every `parameters` and the schema `Dimension`, from the coordinator's
# tables of routes, options and dimensions. The rest is written by hand.
openapi: 3.1.0
info:
  title: gpufarm
  version: "1"
  license: {name: Apache-2.0, identifier: Apache-2.0}
  description: |
    The coordinator's HTTP API. Arguments go in the query string, also for POST, and an unknown one
    is refused. An operation's `security` names the least role that it takes: `viewer`, `submitter`
    or `admin`. Replies may gain members.

    An argument is described in the words of the command line's help. There, `--min-size` is the
    argument `min_size`, exit 3 is a gate's outcome `tripped`, and exit 1 is `incomplete`.
servers:
  - url: "{url}"
    variables:
      url: {default: "http://127.0.0.1:7420", description: What `gpufarm env` gives as GPUFARM_URL.}
security: [token: [viewer]]
tags:
  - {name: coordinator, description: Health and monitoring.}
  - {name: access, description: "Tokens, sessions and agents."}
  - {name: fleet, description: Devices.}
  - {name: queue, description: "Benchmarks, jobs and schedules."}
  - {name: record, description: Figures and runs.}
  - {name: verdicts, description: What the figures mean. The status is 200 whatever a gate says.}
  - {name: alerts, description: "What is wrong now, and who is told."}

paths:
  /healthz:
    get:
      operationId: checkHealth
      tags: [coordinator]
      summary: Whether the database answers and the API is not jammed; 503 if not
      security: []
      responses:
        "200": {$ref: "#/components/responses/Health"}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      operationId: getMetrics
      tags: [coordinator]
      summary: Gauges of the farm, and counters of this coordinator
      responses:
        "200": {$ref: "#/components/responses/Metrics"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/me:
    get:
      operationId: getCaller
      tags: [access]
      summary: The name and role of the caller's token
      responses:
        "200": {$ref: "#/components/responses/Caller"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions:
    post:
      operationId: beginSession
      tags: [access]
      summary: Make a session, which acts as the caller's token for a day
      x-refuses-sessions: true
      responses:
        "200": {$ref: "#/components/responses/NewSession"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions/end:
    post:
      operationId: endSession
      tags: [access]
      summary: End the session that calls
      responses:
        "200": {$ref: "#/components/responses/EndedSession"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tokens:
    get:
      operationId: listTokens
      tags: [access]
      summary: List the tokens, without their secrets
      security: [token: [admin]]
      responses:
        "200": {$ref: "#/components/responses/Tokens"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createToken
      tags: [access]
      summary: Make a token
      description: An admin's jobs may always bring their own kernels and programs.
      security: [token: [admin]]
      x-refuses-sessions: true
      parameters:
        - {name: name, in: query, required: true, schema: {type: string},
          description: "The token's name."}
        - {name: role, in: query, schema: {$ref: "#/components/schemas/Role"},
          description: "viewer (the default), submitter, admin or join."}
        - {name: allow_kernels, in: query, schema: {type: boolean},
          description: "Let a submitter's jobs bring their own CUDA source."}
        - {name: allow_programs, in: query, schema: {type: boolean},
          description: "Let a submitter's jobs bring their own programs."}
        - {name: expires, in: query, schema: {type: string},
          description: "Its life, or never (7d for a join token; otherwise never)."}
      responses:
        "200": {$ref: "#/components/responses/NewToken"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tokens/{id}/revoke:
    post:
      operationId: revokeToken
      tags: [access]
      summary: Revoke a token, unless it is the last admin's
      security: [token: [admin]]
      parameters:
        - $ref: "#/components/parameters/id"
        - {name: with_agents, in: query, schema: {type: boolean},
          description: "Also revoke the agents that joined with it."}
      responses:
        "200": {$ref: "#/components/responses/RevokedToken"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/agents:
    get:
      operationId: listAgents
      tags: [access]
      summary: List the agents that have enrolled
      responses:
        "200": {$ref: "#/components/responses/Agents"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/agents/{id}/revoke:
    post:
      operationId: revokeAgent
      tags: [access]
      summary: Shut an agent out
      security: [token: [admin]]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/RevokedAgent"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/reinstate:
    post:
      operationId: reinstate
      tags: [access]
      summary: Let in the tokens and agents that a recovery suspended
      security: [token: [admin]]
      responses:
        "200": {$ref: "#/components/responses/Reinstated"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/devices:
    get:
      operationId: listDevices
      tags: [fleet]
      summary: List the fleet's devices
      description: A device must have every `label`. Of another selector's values, any one will do.
      parameters:
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/devices.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/devices.slot"
        - $ref: "#/components/parameters/devices.label"
      responses:
        "200": {$ref: "#/components/responses/Devices"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/device:
    get:
      operationId: showDevice
      tags: [fleet]
      summary: All that the farm knows of one card
      parameters:
        - {name: device, in: query, required: true, schema: {type: string},
          description: "HOST:INDEX, a serial, or a UUID or its start."}
        - {name: baseline, in: query, schema: {type: string},
          description: "Judge by this one, and not by the farm's."}
      responses:
        "200":
          description: Its file. `/api/v1/alerts` has its alerts.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DeviceFile"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/devices/drain:
    post:
      operationId: drainDevices
      tags: [fleet]
      summary: Take devices out of work
      description: &choice It needs one of the selectors; `host=*` is all. 404 if no device matches.
      security: [token: [admin]]
      parameters:
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/devices.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/devices.slot"
        - $ref: "#/components/parameters/devices.label"
        - {name: reason, in: query, required: true, schema: {type: string},
          description: "Why; shown to whoever waits for them."}
      responses:
        "200": {$ref: "#/components/responses/DeviceCount"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/devices/resume:
    post:
      operationId: resumeDevices
      tags: [fleet]
      summary: Put drained devices back to work
      description: *choice
      security: [token: [admin]]
      parameters:
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/devices.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/devices.slot"
        - $ref: "#/components/parameters/devices.label"
      responses:
        "200": {$ref: "#/components/responses/Resumed"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/devices/forget:
    post:
      operationId: forgetDevices
      tags: [fleet]
      summary: Take offline or missing devices out of the fleet; their results stay
      description: *choice
      security: [token: [admin]]
      parameters:
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/devices.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/devices.slot"
        - $ref: "#/components/parameters/devices.label"
      responses:
        "200": {$ref: "#/components/responses/DeviceCount"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/benchmarks:
    get:
      operationId: listBenchmarks
      tags: [queue]
      summary: The catalogue, with each method version that the farm has known
      responses:
        "200": {$ref: "#/components/responses/Benchmarks"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs:
    get:
      operationId: listJobs
      tags: [queue]
      summary: A page of jobs, newest first
      parameters:
        - {name: name, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
          description: "Only jobs with this name; * and ? are wild."}
        - {name: owner, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
          description: "Only jobs of the token with this name."}
        - {name: state, in: query, schema: {type: array, items: {$ref: "#/components/schemas/State"}},
          description: "Only jobs that are queued, running, done, failed or cancelled."}
        - {name: tag, in: query, schema: {type: array, items: {type: string}},
          description: "`NAME=PATTERN`. Only jobs with this tag."}
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {$ref: "#/components/responses/Jobs"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: submitJob
      tags: [queue]
      summary: Submit a spec
      description: |
        Arguments replace what the spec says.
        With `idempotency_key`, or the header `Idempotency-Key`, a request can be sent again and makes
        no second job. A key has 1 to 200 characters, is its token's alone, and does not expire. With
        another spec or other arguments it is refused. A dry run, or a refused request, uses up no key.
      security: [token: [submitter]]
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/file"
        - $ref: "#/components/parameters/attachment"
        - $ref: "#/components/parameters/jobs.name"
        - $ref: "#/components/parameters/priority"
        - $ref: "#/components/parameters/jobs.param"
        - $ref: "#/components/parameters/jobs.tag"
        - $ref: "#/components/parameters/size"
        - $ref: "#/components/parameters/spread"
        - $ref: "#/components/parameters/repeats"
        - $ref: "#/components/parameters/jobs.expect"
        - $ref: "#/components/parameters/timeout"
        - $ref: "#/components/parameters/deadline"
        - $ref: "#/components/parameters/patience"
        - $ref: "#/components/parameters/budget"
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/devices.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/devices.slot"
        - $ref: "#/components/parameters/devices.label"
        - {name: dry_run, in: query, schema: {type: boolean},
          description: "Show the points and the matching devices, and submit nothing."}
        - $ref: "#/components/parameters/idempotency_key"
        - {name: check_against, in: query, schema: {$ref: "#/components/schemas/Id"},
          description: "Check its kernels' outputs against those of this job's."}
        - {name: tolerance, in: query, schema: {type: string},
          description: "How far they may differ, such as 1e-4."}
      requestBody: {$ref: "#/components/requestBodies/Spec"}
      responses:
        "200": {$ref: "#/components/responses/Plan"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}:
    get:
      operationId: getJob
      tags: [queue]
      summary: A job's progress
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}/spec:
    get:
      operationId: getJobSpec
      tags: [queue]
      summary: A job's spec, as it was submitted
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/JobSpec"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}/tasks:
    get:
      operationId: getJobTasks
      tags: [queue]
      summary: A job with its tasks, and why points have no figure
      parameters:
        - $ref: "#/components/parameters/id"
        - {name: limit, in: query, schema: {$ref: "#/components/schemas/Count"},
          description: "If the job has more tasks, only this many: those that are not done first."}
      responses:
        "200": {$ref: "#/components/responses/JobTasks"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}/cancel:
    post:
      operationId: cancelJob
      tags: [queue]
      summary: Stop a job's running tasks, and drop its queued ones
      description: &owned It takes the owner's token or an admin's.
      security: [token: [submitter]]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/TaskCount"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}/retry:
    post:
      operationId: retryJob
      tags: [queue]
      summary: Submit a job's spec as a new job
      description: With `failed`, it takes the owner's token or an admin's.
      security: [token: [submitter]]
      parameters:
        - $ref: "#/components/parameters/id"
        - {name: failed, in: query, schema: {type: boolean},
          description: "Only the failed and cancelled tasks, within the same job."}
        - $ref: "#/components/parameters/idempotency_key"
      responses:
        "200": {$ref: "#/components/responses/Retry"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/files:
    post:
      operationId: addFile
      tags: [queue]
      summary: Store a file for a kernel or a program
      description: The token must be allowed kernels or programs. A spec then names the file in `attachment`.
      security: [token: [submitter]]
      parameters:
        - $ref: "#/components/parameters/sha256"
      requestBody:
        required: true
        description: The file, of 1 GiB at most.
        content: {application/octet-stream: {}}
      responses:
        "200": {$ref: "#/components/responses/StoredFile"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/files/keep:
    post:
      operationId: keepFile
      tags: [queue]
      summary: Ask whether the farm has a file, and have it kept for another 30 days
      description: The token must be allowed kernels or programs.
      security: [token: [submitter]]
      parameters:
        - $ref: "#/components/parameters/sha256"
      responses:
        "200": {$ref: "#/components/responses/StoredFile"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/schedules:
    get:
      operationId: listSchedules
      tags: [queue]
      summary: List the schedules
      responses:
        "200": {$ref: "#/components/responses/Schedules"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addSchedule
      tags: [queue]
      summary: Submit a spec again and again
      description: Arguments replace what the spec says.
      security: [token: [submitter]]
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/file"
        - $ref: "#/components/parameters/attachment"
        - $ref: "#/components/parameters/jobs.name"
        - $ref: "#/components/parameters/priority"
        - $ref: "#/components/parameters/jobs.param"
        - $ref: "#/components/parameters/jobs.tag"
        - $ref: "#/components/parameters/size"
        - $ref: "#/components/parameters/spread"
        - $ref: "#/components/parameters/repeats"
        - $ref: "#/components/parameters/jobs.expect"
        - $ref: "#/components/parameters/timeout"
        - $ref: "#/components/parameters/deadline"
        - $ref: "#/components/parameters/patience"
        - $ref: "#/components/parameters/budget"
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/devices.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/devices.slot"
        - $ref: "#/components/parameters/devices.label"
        - {name: every, in: query, required: true, schema: {$ref: "#/components/schemas/Duration"},
          description: "How often, such as 6h or 1d."}
        - {name: start, in: query, schema: {type: string},
          description: "When first: a time of day or a date, in UTC (now)."}
      requestBody: {$ref: "#/components/requestBodies/Spec"}
      responses:
        "200": {$ref: "#/components/responses/NewSchedule"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/schedules/{id}/remove:
    post:
      operationId: removeSchedule
      tags: [queue]
      summary: Remove a schedule
      description: *owned
      security: [token: [submitter]]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/RemovedSchedule"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/alerts:
    get:
      operationId: listAlerts
      tags: [alerts]
      summary: List the alerts, newest first
      parameters:
        - {name: all, in: query, schema: {type: boolean},
          description: "Also those that are resolved."}
        - {name: host, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
          description: "Only those about these hosts."}
        - {name: device, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
          description: "Only those about these devices."}
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {$ref: "#/components/responses/Alerts"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/alerts/{id}/ack:
    post:
      operationId: ackAlert
      tags: [alerts]
      summary: Say that an alert is being dealt with
      security: [token: [admin]]
      parameters:
        - $ref: "#/components/parameters/id"
        - {name: reason, in: query, required: true, schema: {type: string},
          description: "What is being done about it; required."}
        - {name: until, in: query, schema: {type: string},
          description: "When it opens again: a length such as 3d, a date, or a time (UTC)."}
      responses:
        "200": {$ref: "#/components/responses/Alert"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/receivers:
    get:
      operationId: listReceivers
      tags: [alerts]
      summary: List where alerts go
      security: [token: [admin]]
      responses:
        "200": {$ref: "#/components/responses/Receivers"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addReceiver
      tags: [alerts]
      summary: Send alerts to a URL
      security: [token: [admin]]
      parameters:
        - {name: name, in: query, required: true, schema: {type: string},
          description: "The receiver's name."}
        - {name: kind, in: query, schema: {$ref: "#/components/schemas/ReceiverKind"},
          description: "webhook, slack or alertmanager."}
      requestBody:
        description: The URL, of 4 KiB at most. No reply has more of it than its origin.
        required: true
        content:
          text/plain: {schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/NewReceiver"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/receivers/{id}/test:
    post:
      operationId: testReceiver
      tags: [alerts]
      summary: Send a receiver a test, and wait for its answer
      security: [token: [admin]]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/TestedReceiver"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/receivers/{id}/remove:
    post:
      operationId: removeReceiver
      tags: [alerts]
      summary: Remove a receiver, and drop what waits for it
      security: [token: [admin]]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/RemovedReceiver"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/facets:
    get:
      operationId: getFacets
      tags: [record]
      summary: The record's benchmarks, parameters' values and models, and how to filter and group it
      responses:
        "200": {$ref: "#/components/responses/Facets"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/results:
    get:
      operationId: listResults
      tags: [record]
      summary: A page of figures, by rising id
      parameters:
        - $ref: "#/components/parameters/results.job"
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - $ref: "#/components/parameters/results.param"
        - $ref: "#/components/parameters/results.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/results.slot"
        - $ref: "#/components/parameters/driver"
        - $ref: "#/components/parameters/vbios"
        - $ref: "#/components/parameters/results.tag"
        - $ref: "#/components/parameters/results.label"
        - $ref: "#/components/parameters/toolkit"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {$ref: "#/components/responses/Results"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/results/settled:
    get:
      operationId: listSettledResults
      tags: [record]
      summary: The same, up to an id below which no figure is still to come
      parameters:
        - $ref: "#/components/parameters/results.job"
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - $ref: "#/components/parameters/results.param"
        - $ref: "#/components/parameters/results.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/results.slot"
        - $ref: "#/components/parameters/driver"
        - $ref: "#/components/parameters/vbios"
        - $ref: "#/components/parameters/results.tag"
        - $ref: "#/components/parameters/results.label"
        - $ref: "#/components/parameters/toolkit"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {$ref: "#/components/responses/Results"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/results/{id}:
    get:
      operationId: getResult
      tags: [record]
      summary: A figure with its provenance, its samples and the command that repeats it
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Result"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/results/{id}/code:
    get:
      operationId: getResultCode
      tags: [record]
      summary: The machine code that a figure of a user's kernel was measured with
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: The code.
          content:
            application/json:
              schema:
                type: object
                required: [cubin, function]
                properties:
                  cubin: {type: string, description: In base64.}
                  function: {type: integer, description: The kernel's place among the cubin's symbols.}
                  log: {type: array, items: {type: string}, description: Only if gpufarm compiled it. What ptxas said.}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/series:
    get:
      operationId: listSeries
      tags: [record]
      summary: The series and the groups that have figures, without the figures
      parameters:
        - $ref: "#/components/parameters/results.job"
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - $ref: "#/components/parameters/results.param"
        - $ref: "#/components/parameters/results.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/results.slot"
        - $ref: "#/components/parameters/driver"
        - $ref: "#/components/parameters/vbios"
        - $ref: "#/components/parameters/results.tag"
        - $ref: "#/components/parameters/results.label"
        - $ref: "#/components/parameters/toolkit"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - {name: by, in: query, schema: {$ref: "#/components/schemas/Grouping"},
          description: "What to list the groups of, as for compare."}
      responses:
        "200": {$ref: "#/components/responses/SeriesList"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/history:
    get:
      operationId: getHistory
      tags: [record]
      summary: Each series on each device, oldest first; 400 past 20,000 figures
      parameters:
        - $ref: "#/components/parameters/results.job"
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - $ref: "#/components/parameters/results.param"
        - $ref: "#/components/parameters/results.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/results.slot"
        - $ref: "#/components/parameters/driver"
        - $ref: "#/components/parameters/vbios"
        - $ref: "#/components/parameters/results.tag"
        - $ref: "#/components/parameters/results.label"
        - $ref: "#/components/parameters/toolkit"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - {name: fit, in: query, schema: {$ref: "#/components/schemas/Count"},
          description: "Past this many figures, keep a sample of each model's devices, from lowest to highest."}
      responses:
        "200": {$ref: "#/components/responses/History"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/runs:
    get:
      operationId: listRuns
      tags: [record]
      summary: A page of runs, the latest to arrive first
      parameters:
        - $ref: "#/components/parameters/results.job"
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - $ref: "#/components/parameters/results.param"
        - $ref: "#/components/parameters/results.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/results.slot"
        - $ref: "#/components/parameters/driver"
        - $ref: "#/components/parameters/vbios"
        - $ref: "#/components/parameters/results.tag"
        - $ref: "#/components/parameters/results.label"
        - $ref: "#/components/parameters/toolkit"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - {name: excluded, in: query, schema: {type: boolean},
          description: "Only runs that are excluded."}
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {$ref: "#/components/responses/Runs"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/runs/exclude:
    post:
      operationId: excludeRuns
      tags: [record]
      summary: Take runs out of verdicts
      description: &naming Give either `job`, or `run` and `result`; the others narrow them.
        404 if no run matches.
      security: [token: [admin]]
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/result"
        - $ref: "#/components/parameters/runs.job"
        - $ref: "#/components/parameters/runs.host"
        - $ref: "#/components/parameters/runs.device"
        - $ref: "#/components/parameters/runs.tag"
        - $ref: "#/components/parameters/runs.label"
        - {name: reason, in: query, required: true, schema: {type: string},
          description: "Why; required."}
      responses:
        "200": {$ref: "#/components/responses/MarkedRuns"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/runs/restore:
    post:
      operationId: restoreRuns
      tags: [record]
      summary: Put excluded runs back
      description: *naming
      security: [token: [admin]]
      parameters:
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/result"
        - $ref: "#/components/parameters/runs.job"
        - $ref: "#/components/parameters/runs.host"
        - $ref: "#/components/parameters/runs.device"
        - $ref: "#/components/parameters/runs.tag"
        - $ref: "#/components/parameters/runs.label"
      responses:
        "200": {$ref: "#/components/responses/MarkedRuns"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/runs/label:
    post:
      operationId: labelRuns
      tags: [record]
      summary: Give labels to a host's past runs, or take some away
      description: 404 if no run matches.
      security: [token: [admin]]
      parameters:
        - {name: set, in: query, schema: {type: array, items: {type: string}},
          description: "`NAME=VALUE`. A label to give them."}
        - {name: host, in: query, required: true, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
          description: "The runs of these hosts, such as gpu[001-064]; required."}
        - {name: since, in: query, schema: {$ref: "#/components/schemas/Moment"},
          description: "Only those begun from this date, time (UTC) or age."}
        - {name: until, in: query, schema: {$ref: "#/components/schemas/Moment"},
          description: "Only those begun before this date, time or age."}
        - {name: replace, in: query, schema: {type: boolean},
          description: "Also where a run has another value under that name."}
        - {name: remove, in: query, schema: {type: array, items: {type: string}},
          description: "Take this label from them."}
      responses:
        "200": {$ref: "#/components/responses/Labelled"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/prune:
    post:
      operationId: pruneSamples
      tags: [record]
      summary: Drop the raw samples of old figures, or whole months
      description: A call takes about 5,000 figures. With no filter but `until`, the first also takes the
        samples of all the months that had ended by then. `whole_months` needs only one call.
      security: [token: [admin]]
      parameters:
        - $ref: "#/components/parameters/results.job"
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - $ref: "#/components/parameters/results.param"
        - $ref: "#/components/parameters/results.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/results.slot"
        - $ref: "#/components/parameters/driver"
        - $ref: "#/components/parameters/vbios"
        - $ref: "#/components/parameters/results.tag"
        - $ref: "#/components/parameters/results.label"
        - $ref: "#/components/parameters/toolkit"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/since"
        - {name: until, in: query, required: true, schema: {$ref: "#/components/schemas/Moment"},
          description: "Before this date, time or age."}
        - {name: whole_months, in: query, schema: {type: boolean},
          description: "Drop every result of the months that ended by --until."}
        - {name: dry_run, in: query, schema: {type: boolean},
          description: "Count them, and drop nothing."}
        - {name: after, in: query, schema: {$ref: "#/components/schemas/Id"},
          description: "The `next` of the batch before."}
      responses:
        "200": {$ref: "#/components/responses/Pruned"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/export:
    get:
      operationId: exportResults
      tags: [record]
      summary: Stream a result file, or CSV
      description: A whole result file ends with an `end` record. In whole CSV that has any rows, the
        last has `yes` in the column `last_row`.
      parameters:
        - $ref: "#/components/parameters/results.job"
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - $ref: "#/components/parameters/results.param"
        - $ref: "#/components/parameters/results.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/results.slot"
        - $ref: "#/components/parameters/driver"
        - $ref: "#/components/parameters/vbios"
        - $ref: "#/components/parameters/results.tag"
        - $ref: "#/components/parameters/results.label"
        - $ref: "#/components/parameters/toolkit"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - {name: format, in: query, schema: {$ref: "#/components/schemas/ExportFormat"},
          description: "jsonl or csv; csv by default for a FILE named so."}
      responses:
        "200": {$ref: "#/components/responses/Export"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/import:
    post:
      operationId: importResults
      tags: [record]
      summary: Store a file, whole or not at all
      description: "`time`, `model`, `host` and `device` give what the file lacks. Devices go in the
        file's order."
      security: [token: [submitter]]
      parameters:
        - {name: source, in: query, schema: {type: string},
          description: "The file's name in errors."}
        - {name: id, in: query, schema: {type: string},
          description: "Its name among the running imports: up to 16 letters and digits."}
        - {name: as, in: query, schema: {type: string},
          description: "Its format, if its content does not tell."}
        - {name: time, in: query, schema: {type: string},
          description: "When it was measured, if the file does not say."}
        - {name: model, in: query, schema: {type: string},
          description: "The model, if the file does not say."}
        - {name: host, in: query, schema: {type: string},
          description: "The host, if the file does not say."}
        - {name: device, in: query, schema: {type: array, items: {type: string}},
          description: "The device, if the file does not say; once for each GPU."}
        - {name: tag, in: query, schema: {type: array, items: {type: string}},
          description: "`NAME=VALUE`. Give its runs this tag."}
        - {name: label, in: query, schema: {type: array, items: {type: string}},
          description: "`NAME=VALUE`. Give its runs this label, as if their agent had had it."}
        - {name: decimal, in: query, schema: {$ref: "#/components/schemas/DecimalMark"},
          description: "point or comma, if CSV leaves 1,234 open."}
        - {name: dates, in: query, schema: {$ref: "#/components/schemas/DateOrder"},
          description: "day-first or month-first, if CSV leaves 1/2/2026 open."}
        - {name: buffer_size, in: query, schema: {type: string},
          description: "The buffer size that nvbandwidth was given, if any."}
        - {name: partial, in: query, schema: {type: boolean},
          description: "Take what there is of a file that is cut short."}
        - {name: recorded, in: query, schema: {type: boolean},
          description: "Mark them as examples that this farm did not measure."}
      requestBody:
        required: true
        description: A result file, CSV, or the output of another tool that `import` reads, known
          by its content. 64 GiB at most.
        content: {application/octet-stream: {}}
      responses:
        "200": {$ref: "#/components/responses/Imported"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/imports:
    get:
      operationId: listImports
      tags: [record]
      summary: List the imports that are running, through any coordinator
      description: One that is still being uploaded, or waits for its turn, is not listed yet.
      responses:
        "200": {$ref: "#/components/responses/Imports"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/baselines:
    get:
      operationId: listBaselines
      tags: [verdicts]
      summary: List the baselines
      responses:
        "200": {$ref: "#/components/responses/Baselines"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createBaseline
      tags: [verdicts]
      summary: Learn a baseline from the figures that the filters match, and keep it
      security: [token: [admin]]
      parameters:
        - $ref: "#/components/parameters/results.job"
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - $ref: "#/components/parameters/results.param"
        - $ref: "#/components/parameters/results.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/results.slot"
        - $ref: "#/components/parameters/driver"
        - $ref: "#/components/parameters/vbios"
        - $ref: "#/components/parameters/results.tag"
        - $ref: "#/components/parameters/results.label"
        - $ref: "#/components/parameters/toolkit"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/baselines.required.name"
        - $ref: "#/components/parameters/use"
      responses:
        "200": {$ref: "#/components/responses/NewBaseline"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/baselines/export:
    get:
      operationId: exportBaseline
      tags: [verdicts]
      summary: A baseline's file; without a name, that of the one in use
      parameters:
        - $ref: "#/components/parameters/baselines.name"
      responses:
        "200": {$ref: "#/components/responses/BaselineFile"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/baselines/import:
    post:
      operationId: importBaseline
      tags: [verdicts]
      summary: Keep a baseline's file, in place of any of the same name
      security: [token: [admin]]
      parameters:
        - $ref: "#/components/parameters/baselines.name"
        - $ref: "#/components/parameters/use"
      requestBody: {$ref: "#/components/requestBodies/Baseline"}
      responses:
        "200": {$ref: "#/components/responses/NewBaseline"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/baselines/use:
    post:
      operationId: useBaseline
      tags: [verdicts]
      summary: Make a baseline the one that the farm judges by
      security: [token: [admin]]
      parameters:
        - $ref: "#/components/parameters/baselines.required.name"
      responses:
        "200": {$ref: "#/components/responses/BaselineUse"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/baselines/remove:
    post:
      operationId: removeBaseline
      tags: [verdicts]
      summary: Remove a baseline that is not in use
      security: [token: [admin]]
      parameters:
        - $ref: "#/components/parameters/baselines.required.name"
      responses:
        "200": {$ref: "#/components/responses/BaselineUse"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/check:
    get:
      operationId: checkCards
      tags: [verdicts]
      summary: Judge each card's health on its own
      parameters:
        - $ref: "#/components/parameters/results.job"
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - $ref: "#/components/parameters/results.param"
        - $ref: "#/components/parameters/results.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/results.slot"
        - $ref: "#/components/parameters/driver"
        - $ref: "#/components/parameters/vbios"
        - $ref: "#/components/parameters/results.tag"
        - $ref: "#/components/parameters/results.label"
        - $ref: "#/components/parameters/toolkit"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/baseline"
        - $ref: "#/components/parameters/check.expect"
        - $ref: "#/components/parameters/detail"
        - $ref: "#/components/parameters/shared_host"
      responses:
        "200": {$ref: "#/components/responses/Check"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: checkCardsByFile
      tags: [verdicts]
      summary: The same, by a baseline that the farm does not keep
      parameters:
        - $ref: "#/components/parameters/results.job"
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - $ref: "#/components/parameters/results.param"
        - $ref: "#/components/parameters/results.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/results.slot"
        - $ref: "#/components/parameters/driver"
        - $ref: "#/components/parameters/vbios"
        - $ref: "#/components/parameters/results.tag"
        - $ref: "#/components/parameters/results.label"
        - $ref: "#/components/parameters/toolkit"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/baseline"
        - $ref: "#/components/parameters/check.expect"
        - $ref: "#/components/parameters/detail"
        - $ref: "#/components/parameters/shared_host"
      requestBody: {$ref: "#/components/requestBodies/Baseline"}
      responses:
        "200": {$ref: "#/components/responses/Check"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/compare:
    get:
      operationId: compare
      tags: [verdicts]
      summary: Ratios of groups over a baseline
      parameters:
        - $ref: "#/components/parameters/results.job"
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - $ref: "#/components/parameters/results.param"
        - $ref: "#/components/parameters/results.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/results.slot"
        - $ref: "#/components/parameters/driver"
        - $ref: "#/components/parameters/vbios"
        - $ref: "#/components/parameters/results.tag"
        - $ref: "#/components/parameters/results.label"
        - $ref: "#/components/parameters/toolkit"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - {name: by, in: query, schema: {$ref: "#/components/schemas/Grouping"},
          description: "What to set side by side: job, param, model, arch, host, device, slot, driver, vbios, tag, label, toolkit, version, file, or time. Three take a name: param:NAME, tag:NAME, label:NAME."}
        - {name: baseline, in: query, schema: {$ref: "#/components/schemas/Pattern"},
          description: "The group that ratios are over, or several hosts."}
        - {name: baseline_since, in: query, schema: {$ref: "#/components/schemas/Moment"},
          description: "Where the baseline's period starts."}
        - {name: baseline_until, in: query, schema: {$ref: "#/components/schemas/Moment"},
          description: "Where it ends; by default, at --since."}
        - {name: runs, in: query, schema: {$ref: "#/components/schemas/Count"},
          description: "Use this many of each device's latest runs."}
        - {name: fail_on_regression, in: query, schema: {$ref: "#/components/schemas/Percentage"},
          description: "Exit 3 if anything is this much worse, 1 if data is missing or suspect."}
        - {name: fail_on_worse, in: query, schema: {type: boolean},
          description: "The same for anything that is worse, which takes 1%."}
        - $ref: "#/components/parameters/strict"
        - $ref: "#/components/parameters/scatter"
      responses:
        "200": {$ref: "#/components/responses/Comparison"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/outliers:
    get:
      operationId: findOutliers
      tags: [verdicts]
      summary: Devices that stand apart from others of their model
      parameters:
        - $ref: "#/components/parameters/results.job"
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - $ref: "#/components/parameters/results.param"
        - $ref: "#/components/parameters/results.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/results.slot"
        - $ref: "#/components/parameters/driver"
        - $ref: "#/components/parameters/vbios"
        - $ref: "#/components/parameters/results.tag"
        - $ref: "#/components/parameters/results.label"
        - $ref: "#/components/parameters/toolkit"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - {name: runs, in: query, schema: {$ref: "#/components/schemas/Count"},
          description: "Use the median of this many of the latest runs."}
        - {name: min_size, in: query, schema: {$ref: "#/components/schemas/Percentage"},
          description: "Pass over smaller differences (3% to 25%, by series)."}
        - {name: fail_on_any, in: query, schema: {type: boolean},
          description: "Exit 3 if there is an outlier, 1 if data is missing."}
        - $ref: "#/components/parameters/fail_on_worse"
        - $ref: "#/components/parameters/strict"
        - $ref: "#/components/parameters/scatter"
      responses:
        "200": {$ref: "#/components/responses/Outliers"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tune:
    get:
      operationId: rankVariants
      tags: [verdicts]
      summary: The best parameters for each model and problem size
      description: It takes `job`, `tag` or `benchmark`.
      parameters:
        - $ref: "#/components/parameters/results.job"
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - $ref: "#/components/parameters/results.param"
        - $ref: "#/components/parameters/results.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/results.slot"
        - $ref: "#/components/parameters/driver"
        - $ref: "#/components/parameters/vbios"
        - $ref: "#/components/parameters/results.tag"
        - $ref: "#/components/parameters/results.label"
        - $ref: "#/components/parameters/toolkit"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - {name: size, in: query, schema: {type: array, items: {type: string}},
          description: "This parameter is a problem size, and is not tuned; or none."}
        - {name: better, in: query, schema: {$ref: "#/components/schemas/BetterSide"},
          description: "lower or higher, for a metric that does not say."}
        - {name: tie, in: query, schema: {$ref: "#/components/schemas/Percentage"},
          description: "Call variants this close tied, however exact their figures (1%)."}
      responses:
        "200": {$ref: "#/components/responses/Tuning"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/changes:
    get:
      operationId: findChanges
      tags: [verdicts]
      summary: Steps, drifts and fresh drops in devices' histories, largest first
      parameters:
        - $ref: "#/components/parameters/results.job"
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - $ref: "#/components/parameters/results.param"
        - $ref: "#/components/parameters/results.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/results.slot"
        - $ref: "#/components/parameters/driver"
        - $ref: "#/components/parameters/vbios"
        - $ref: "#/components/parameters/results.tag"
        - $ref: "#/components/parameters/results.label"
        - $ref: "#/components/parameters/toolkit"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - {name: each, in: query, schema: {type: boolean},
          description: "List every series of a finding."}
        - {name: min_size, in: query, schema: {$ref: "#/components/schemas/Percentage"},
          description: "Pass over smaller changes (1%)."}
        - {name: fail_on_any, in: query, schema: {type: boolean},
          description: "Exit 3 if there is a change, 1 if data is missing."}
        - $ref: "#/components/parameters/fail_on_worse"
        - $ref: "#/components/parameters/strict"
        - $ref: "#/components/parameters/scatter"
      responses:
        "200": {$ref: "#/components/responses/Changes"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/report:
    get:
      operationId: getReport
      tags: [verdicts]
      summary: Eleven questions, answered in sentences
      parameters:
        - $ref: "#/components/parameters/results.job"
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - $ref: "#/components/parameters/results.param"
        - $ref: "#/components/parameters/results.model"
        - $ref: "#/components/parameters/arch"
        - $ref: "#/components/parameters/devices.host"
        - $ref: "#/components/parameters/devices.device"
        - $ref: "#/components/parameters/results.slot"
        - $ref: "#/components/parameters/driver"
        - $ref: "#/components/parameters/vbios"
        - $ref: "#/components/parameters/results.tag"
        - $ref: "#/components/parameters/results.label"
        - $ref: "#/components/parameters/toolkit"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - {name: by, in: query, schema: {$ref: "#/components/schemas/ReportGrouping"},
          description: "An answer for each model (the default) or each device."}
      responses:
        "200": {$ref: "#/components/responses/Report"}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: A token or a session. An operation with `x-refuses-sessions` takes only a token.

  parameters:
    kind: {name: kind, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Kind"}},
      description: "Only devices of this kind: gpu or host."}
    devices.model: {name: model, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
      description: "Only these models; * and ? are wild."}
    arch: {name: arch, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
      description: "Only these architectures, such as sm_90."}
    devices.host: {name: host, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
      description: "Only these hosts, such as gpu[001-064]."}
    devices.device: {name: device, in: query, schema: {type: array, items: {type: string}},
      description: "Only these devices: HOST:INDEX, a serial, a UUID, its start or a pattern."}
    devices.slot: {name: slot, in: query, schema: {type: array, items: {type: string}},
      description: "`HOST:PCI`. Only the cards in these slots."}
    devices.label: {name: label, in: query, schema: {type: array, items: {type: string}},
      description: "`NAME=VALUE`. Only agents with this label."}
    id: {name: id, in: path, required: true, schema: {type: integer}}
    after: {name: after, in: query, schema: {$ref: "#/components/schemas/Id"},
      description: "The `next` of the page before."}
    limit: {name: limit, in: query, schema: {$ref: "#/components/schemas/PageSize"},
      description: "The most rows in a page."}
    source: {name: source, in: query, schema: {type: string},
      description: "With no body, a suite or a benchmark. With one, its name in errors."}
    file: {name: file, in: query, schema: {type: array, items: {type: string}},
      description: "`SIZE:NAME`. Each file of a kernel. Their bytes follow the spec's, in this order."}
    attachment: {name: attachment, in: query, schema: {type: array, items: {type: string}},
      description: "`SHA256:SIZE:NAME`. Each file that the spec brings by hash, which the farm has already."}
    jobs.name: {name: name, in: query, schema: {$ref: "#/components/schemas/JobName"},
      description: "The job's name."}
    priority: {name: priority, in: query, schema: {$ref: "#/components/schemas/Priority"},
      description: "From -100 to 100; higher goes first (0)."}
    jobs.param: {name: param, in: query, schema: {type: array, items: {type: string}},
      description: "`NAME=VALUES`. Set a parameter, as in footprint=4KiB..1GiB*2."}
    jobs.tag: {name: tag, in: query, schema: {type: array, items: {type: string}},
      description: "`NAME=VALUE`. Give its runs this tag, as in commit=3f2a."}
    size: {name: size, in: query, schema: {type: array, items: {type: string}},
      description: "For tune: this parameter of its kernels is a problem size."}
    spread: {name: spread, in: query, schema: {$ref: "#/components/schemas/Spread"},
      description: "On each device, per-model (the default) or any one."}
    repeats: {name: repeats, in: query, schema: {$ref: "#/components/schemas/Repeats"},
      description: "Measure it all this many times, each in a run of its own."}
    jobs.expect: {name: expect, in: query, schema: {$ref: "#/components/schemas/Count"},
      description: "Fail unless this many devices answer."}
    timeout: {name: timeout, in: query, schema: {$ref: "#/components/schemas/Duration"},
      description: "Stop a task that has run this long, such as 90s."}
    deadline: {name: deadline, in: query, schema: {$ref: "#/components/schemas/Duration"},
      description: "Stop whatever is not done after this long, such as 2h."}
    patience: {name: patience, in: query, schema: {$ref: "#/components/schemas/Duration"},
      description: "Give up a task that no device can take for this long (10m)."}
    budget: {name: budget, in: query, schema: {$ref: "#/components/schemas/Duration"},
      description: "Drop kernels' slow variants early, and stop after this long."}
    idempotency_key: {name: idempotency_key, in: query, schema: {type: string},
      description: "If this token has made a job under this key, give that job again."}
    sha256: {name: sha256, in: query, required: true, schema: {type: string},
      description: "The file's SHA-256, in lower-case hexadecimal."}
    results.job: {name: job, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Id"}},
      description: "Only this job."}
    benchmark: {name: benchmark, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
      description: "Only these benchmarks; * and ? are wild."}
    metric: {name: metric, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
      description: "Only these metrics."}
    results.param: {name: param, in: query, schema: {type: array, items: {type: string}},
      description: "`NAME=VALUES`. Only points with one of these values."}
    results.model: {name: model, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
      description: "Only these models."}
    results.slot: {name: slot, in: query, schema: {type: array, items: {type: string}},
      description: "`HOST:PCI`. Only these slots, whichever card was in them."}
    driver: {name: driver, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
      description: "Only these driver versions."}
    vbios: {name: vbios, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
      description: "Only these VBIOS versions."}
    results.tag: {name: tag, in: query, schema: {type: array, items: {type: string}},
      description: "`NAME=PATTERN`. Only runs with this tag."}
    results.label: {name: label, in: query, schema: {type: array, items: {type: string}},
      description: "`NAME=PATTERN`. Only runs whose agent had this label."}
    toolkit: {name: toolkit, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
      description: "Only these CUDA Toolkit versions."}
    version: {name: version, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
      description: "Only these versions of a method or a kernel."}
    since: {name: since, in: query, schema: {$ref: "#/components/schemas/Moment"},
      description: "From this date, time (UTC) or age, such as 7d."}
    until: {name: until, in: query, schema: {$ref: "#/components/schemas/Moment"},
      description: "Before this date, time or age."}
    run: {name: run, in: query, schema: {type: array, items: {type: string}},
      description: "A run's UUID, or at least its first 8 characters."}
    result: {name: result, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Id"}},
      description: "The run that has this result."}
    runs.job: {name: job, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Id"}},
      description: "The runs of this job so far."}
    runs.host: {name: host, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
      description: "Of those, only the ones on these hosts."}
    runs.device: {name: device, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Pattern"}},
      description: "Of those, only the ones on these devices."}
    runs.tag: {name: tag, in: query, schema: {type: array, items: {type: string}},
      description: "`NAME=PATTERN`. Of those, only the ones with this tag."}
    runs.label: {name: label, in: query, schema: {type: array, items: {type: string}},
      description: "`NAME=PATTERN`. Of those, only the ones with this label."}
    baselines.required.name: {name: name, in: query, required: true, schema: {type: string},
      description: "The baseline's name."}
    use: {name: use, in: query, schema: {type: boolean},
      description: "Make it the one that the farm judges by."}
    baselines.name: {name: name, in: query, schema: {type: string},
      description: "The baseline's name."}
    baseline: {name: baseline, in: query, schema: {type: string},
      description: "Judge by this one, and not by the farm's or the shipped one."}
    check.expect: {name: expect, in: query, schema: {$ref: "#/components/schemas/Count"},
      description: "There must be this many cards."}
    detail: {name: detail, in: query, schema: {type: boolean},
      description: "List each card's figures beside their limits."}
    shared_host: {name: shared_host, in: query, schema: {type: boolean},
      description: "A slow host link only warns, unless it has trained down."}
    strict: {name: strict, in: query, schema: {type: boolean},
      description: "Under a gate, exit 1 if anything is inconclusive."}
    scatter: {name: scatter, in: query, schema: {type: string},
      description: "Take each series' known scatter from this baseline."}
    fail_on_worse: {name: fail_on_worse, in: query, schema: {type: boolean},
      description: "The same, but only for a move for the worse."}

  requestBodies:
    Baseline:
      description: A baseline's file, of 16 MiB at most.
      required: true
      content:
        application/json:
          schema: {type: object}
    Spec:
      description: A spec of 1 MiB at most, or none if `source` names a suite or a benchmark.
      content:
        application/yaml: {schema: {type: string}}
        application/json: {schema: {type: object}}

  responses:
    Error:
      description: |
        | Status | When |
        |---|---|
        | 400 | an argument or the body is wrong, or the answer would have too many rows |
        | 401 | the token is absent, unknown, expired, suspended or revoked |
        | 403 | its role is too low, it is not the owner's, or it is a session and may not be |
        | 404 | there is no such route or thing |
        | 413 | the body or the job is too large |
        | 429 | too many requests; see `Retry-After` |
        | 500 | the coordinator failed |
        | 503 | the farm is busy, the database cannot be reached, or the coordinator is stopping |
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string}}}
    Health:
      description: It does.
      content:
        application/json:
          schema: {type: object, required: [ok], properties: {ok: {const: true}}}
    Metrics:
      description: Prometheus's text format.
      content: {text/plain: {schema: {type: string, pattern: "^# HELP gpufarm_"}}}
    Export:
      description: If it cannot be finished, the chunked encoding breaks off.
      content:
        application/x-ndjson: {schema: {type: string, pattern: '^\{"format":"gpufarm-results"'}}
        text/csv: {schema: {type: string}}
    Caller:
      description: The token, or the one behind the session.
      content:
        application/json:
          schema:
            type: object
            required: [name, role, kernels, programs]
            properties:
              kernels: {type: boolean}
              programs: {type: boolean}
              name: {type: string}
              role: {$ref: "#/components/schemas/Role"}
    NewSession:
      description: Its secret is shown this once.
      content:
        application/json:
          schema:
            type: object
            required: [token, expires]
            properties:
              token: {type: string}
              expires: {type: string, format: date-time}
    EndedSession:
      description: "`ended` is false if the caller is a token itself."
      content:
        application/json:
          schema:
            type: object
            required: [ended]
            properties:
              ended: {type: boolean}
    Tokens:
      description: Revoked and expired ones too.
      content:
        application/json:
          schema:
            type: object
            required: [rows]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/Token"}}
    NewToken:
      description: Its secret is shown this once.
      content:
        application/json:
          schema:
            type: object
            required: [id, name, role, kernels, programs, expires, token]
            properties:
              kernels: {type: boolean}
              programs: {type: boolean}
              id: {type: integer}
              name: {type: string}
              role: {$ref: "#/components/schemas/Role"}
              expires: {type: [string, "null"], format: date-time}
              token: {type: string}
    RevokedToken:
      description: The token.
      content:
        application/json:
          schema:
            type: object
            required: [id, name, role, revoked, agents_revoked]
            properties:
              id: {type: integer}
              name: {type: string}
              role: {$ref: "#/components/schemas/Role"}
              revoked: {type: boolean}
              agents_revoked: {type: integer}
    Agents:
      description: Revoked ones too.
      content:
        application/json:
          schema:
            type: object
            required: [rows]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/Agent"}}
    Reinstated:
      description: How many of each.
      content:
        application/json:
          schema:
            type: object
            required: [tokens, agents]
            properties:
              tokens: {type: integer}
              agents: {type: integer}
    RevokedAgent:
      description: The agent.
      content:
        application/json:
          schema:
            type: object
            required: [id, host]
            properties:
              id: {type: integer}
              host: {type: [string, "null"]}
    Devices:
      description: All that match.
      content:
        application/json:
          schema:
            type: object
            required: [rows]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/Device"}}
    Resumed:
      description: How many were resumed. Only `device` and `slot` resume a device that was drained by
        name. A host that was drained by name takes those, or its name in `host`.
      content:
        application/json:
          schema:
            type: object
            required: [matched, devices, held]
            properties:
              matched: {type: integer}
              devices: {type: integer}
              held:
                description: Those that match, and stay drained or quarantined.
                type: array
                items:
                  type: object
                  required: [device, host, index, state, reason]
                  properties:
                    device: {type: string}
                    host: {type: string}
                    index: {type: [integer, "null"]}
                    state: {type: string, enum: [drained, quarantined]}
                    reason: {type: [string, "null"]}
    DeviceCount:
      description: How many it applied to.
      content:
        application/json:
          schema:
            type: object
            required: [devices]
            properties:
              devices: {type: integer}
    Benchmarks:
      description: By name and version.
      content:
        application/json:
          schema:
            type: object
            required: [rows]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/Benchmark"}}
    Jobs:
      description: A page.
      content:
        application/json:
          schema:
            type: object
            required: [rows, next]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/Job"}}
              next: {$ref: "#/components/schemas/Next"}
    Plan:
      description: What was queued, or would be.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Plan"}}
    Job:
      description: The job.
      content:
        application/json: {schema: {$ref: "#/components/schemas/WatchedJob"}}
    JobSpec:
      description: The spec.
      content:
        application/json:
          schema:
            type: object
            required: [source, built_in, text, files, options]
            properties:
              source: {type: string, description: "The name of its file, suite or benchmark."}
              built_in: {type: boolean, description: Whether it is a suite or a benchmark.}
              text:
                description: A built-in one's is this release's, or null if this release lacks it.
                type: [string, "null"]
              files:
                description: The text of its kernels' files, by name.
                type: object
                additionalProperties: {type: string}
              options:
                description: The arguments that replaced what the spec says.
                type: object
                additionalProperties: {$ref: "#/components/schemas/Texts"}
    JobTasks:
      description: The job.
      content:
        application/json:
          schema:
            type: object
            allOf: [$ref: "#/components/schemas/WatchedJob"]
            required: [beside_tenant, tasks, unmeasured, warnings]
            properties:
              beside_tenant: {type: integer, description: Measured beside another process.}
              tasks: {type: array, items: {$ref: "#/components/schemas/Task"}}
              unmeasured: {type: array, items: {$ref: "#/components/schemas/Reason"}}
              warnings: {type: array, items: {$ref: "#/components/schemas/Reason"}}
    TaskCount:
      description: How many tasks it applied to.
      content:
        application/json: {schema: {$ref: "#/components/schemas/TaskCount"}}
    Retry:
      description: The new job or, with `failed`, how many tasks were queued again.
      content:
        application/json:
          schema:
            oneOf:
              - $ref: "#/components/schemas/Plan"
              - $ref: "#/components/schemas/TaskCount"
    Schedules:
      description: By name.
      content:
        application/json:
          schema:
            type: object
            required: [rows]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/Schedule"}}
    NewSchedule:
      description: The schedule, and its first turn.
      content:
        application/json:
          schema:
            type: object
            required: [id, name, next]
            properties:
              id: {type: integer}
              name: {type: string}
              next: {type: string, format: date-time}
    RemovedSchedule:
      description: The schedule.
      content:
        application/json:
          schema:
            type: object
            required: [id, name]
            properties:
              id: {type: integer}
              name: {type: string}
    Alerts:
      description: A page.
      content:
        application/json:
          schema:
            type: object
            required: [rows, next]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/Alert"}}
              next: {$ref: "#/components/schemas/Next"}
    Alert:
      description: The alert.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Alert"}}
    Receivers:
      description: By name.
      content:
        application/json:
          schema:
            type: object
            required: [rows]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/Receiver"}}
    NewReceiver:
      description: The receiver.
      content:
        application/json:
          schema:
            type: object
            required: [id, name, kind, origin, secret]
            properties:
              id: {type: integer}
              name: {type: string}
              kind: {$ref: "#/components/schemas/ReceiverKind"}
              origin: {type: string}
              secret: {type: [string, "null"], description: "A webhook's, which is never shown again."}
    TestedReceiver:
      description: The status is 200 whatever the receiver said.
      content:
        application/json:
          schema:
            type: object
            required: [name, origin, error]
            properties:
              name: {type: string}
              origin: {type: string}
              error: {type: [string, "null"], description: Null if it took the test.}
    RemovedReceiver:
      description: The receiver.
      content:
        application/json:
          schema:
            type: object
            required: [id, name]
            properties:
              id: {type: integer}
              name: {type: string}
    Facets:
      description: Models are in the order in which the farm met them.
      content:
        application/json:
          schema:
            type: object
            required: [benchmarks, models, filters, groupings]
            properties:
              benchmarks: {type: array, items: {$ref: "#/components/schemas/BenchmarkFacet"}}
              models: {type: array, items: {$ref: "#/components/schemas/ModelFacet"}}
              filters: {type: array, items: {$ref: "#/components/schemas/FilterFacet"}}
              groupings: {type: array, items: {$ref: "#/components/schemas/GroupingFacet"}}
    SeriesList:
      description: A row for each series and model, even if none of its figures counts.
      content:
        application/json:
          schema:
            type: object
            required: [rows, groups, group_count]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/ModelSeries"}}
              groups: {$ref: "#/components/schemas/Texts", description: The first 100 with a figure that counts.}
              group_count: {type: integer}
              no_match: {$ref: "#/components/schemas/NoMatch", description: Only if no figure matches.}
    Results:
      description: A page.
      content:
        application/json:
          schema:
            type: object
            required: [rows, next]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/Figure"}}
              next: {$ref: "#/components/schemas/Next"}
              no_match:
                description: Only if no figure matches.
                $ref: "#/components/schemas/NoMatch"
    Result:
      description: The figure.
      content:
        application/json: {schema: {$ref: "#/components/schemas/FigureDetail"}}
    History:
      description: All that match.
      content:
        application/json:
          schema:
            type: object
            required: [rows, devices_left_out]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/HistoryFigure"}}
              devices_left_out: {type: integer, description: "For the rest to `fit`."}
    Runs:
      description: A page.
      content:
        application/json:
          schema:
            type: object
            required: [rows, next]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/Run"}}
              next: {$ref: "#/components/schemas/Next"}
    MarkedRuns:
      description: The runs that were named.
      content:
        application/json:
          schema:
            type: object
            required: [rows]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/MarkedRun"}}
    Labelled:
      description: Counts of runs.
      content:
        application/json:
          schema:
            type: object
            required: [runs, changed, differing]
            properties:
              runs: {type: integer, description: All that match.}
              changed: {type: integer}
              differing: {type: integer, description: They had another value and kept it.}
    Pruned:
      description: One batch. Call again until `next` is null.
      content:
        application/json:
          schema:
            type: object
            required: [figures, samples, next]
            properties:
              figures: {type: integer}
              samples: {type: integer}
              months: {type: integer, description: Only with `whole_months`.}
              runs: {type: integer, description: Only with `whole_months`.}
              next: {$ref: "#/components/schemas/Next"}
    StoredFile:
      description: Whether the farm has the file.
      content:
        application/json:
          schema:
            type: object
            required: [stored]
            properties:
              stored: {type: boolean}
    Imported:
      description: Counts of figures. Those that differ from the stored value are also known.
      content:
        application/json:
          schema:
            type: object
            required: [added, already_known, differing]
            properties:
              added: {type: integer}
              already_known: {type: integer}
              differing: {type: integer}
    Imports:
      description: How far each has come.
      content:
        application/json:
          schema:
            type: object
            required: [rows]
            properties:
              rows:
                type: array
                items:
                  type: object
                  required: [id, step, done, total]
                  properties:
                    id: {type: [string, "null"], description: The `id` that it was sent with.}
                    step: {type: string, enum: [reading, checking, storing]}
                    done: {type: integer, description: The results that this step is through.}
                    total: {type: [integer, "null"], description: Null while it is reading.}
    Comparison:
      description: A row for each series and group.
      content:
        application/json:
          schema:
            type: object
            allOf: [$ref: "#/components/schemas/Verdict"]
            required: [rows, losses, by, param, key, baseline]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/Ratio"}}
              losses: {type: array, items: {$ref: "#/components/schemas/Loss"}}
              by: {type: string}
              param: {type: [string, "null"], description: "The NAME of `param:NAME`."}
              key:
                type: [string, "null"]
                description: The NAME of `param:NAME`, `tag:NAME` or `label:NAME`.
              baseline: {type: [string, "null"]}
    Baselines:
      description: By name, with the shipped one.
      content:
        application/json:
          schema:
            type: object
            required: [rows]
            properties:
              rows:
                type: array
                items:
                  type: object
                  required: [name, in_use, stored, cards]
                  properties:
                    name: {type: string}
                    in_use: {type: boolean}
                    stored: {type: [string, "null"], description: Null for the shipped one.}
                    cards:
                      description: How many cards of each model are behind it.
                      type: object
                      additionalProperties: {type: [integer, "null"]}
    BaselineFile:
      description: The baseline.
      content:
        application/json:
          schema:
            type: object
            required: [name, file]
            properties:
              name: {type: string}
              file: {type: string}
    NewBaseline:
      description: The baseline, as it is kept.
      content:
        application/json:
          schema:
            type: object
            required: [name, file, in_use]
            properties:
              name: {type: string}
              file: {type: string}
              in_use: {type: boolean}
              passed_over:
                description: Only of one that was learnt. The cards that were unlike the others.
                type: array
                items: {$ref: "#/components/schemas/Card"}
    BaselineUse:
      description: Done.
      content:
        application/json:
          schema:
            type: object
            required: [name, in_use]
            properties:
              name: {type: string}
              in_use: {type: boolean}
    Check:
      description: A row for each card, the worst first.
      content:
        application/json:
          schema:
            type: object
            allOf: [$ref: "#/components/schemas/Verdict"]
            required: [rows, absent, replaced]
            properties:
              replaced: {type: integer, description: "How many cards were left out, since others took their slots."}
              rows: {type: array, items: {$ref: "#/components/schemas/CardStatus"}}
              absent: {type: integer, description: How many expected cards are gone or without results.}
    Outliers:
      description: A row for each outlier and series, farthest first.
      content:
        application/json:
          schema:
            type: object
            allOf: [$ref: "#/components/schemas/Verdict"]
            required: [rows, devices, too_few_peers, partial_devices, partial_cards]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/Outlier"}}
              devices: {type: integer, description: How many were judged.}
              partial_devices:
                type: array
                items: {type: string}
                description: Those that were judged in fewer series than others of their model.
              partial_cards:
                type: array
                items: {$ref: "#/components/schemas/Card"}
                description: The same, with their places.
              too_few_peers:
                type: array
                items:
                  type: object
                  required: [model, devices, needed, series]
                  properties:
                    model: {type: string}
                    devices: {type: integer}
                    needed: {type: integer}
                    series: {type: integer}
    Tuning:
      description: A row for each variant that is ranked; by problem, model and rank.
      content:
        application/json:
          schema:
            type: object
            required: [rows, unranked, single_choices, old_versions, unchecked, left_out,
              tenants_unknown]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/RankedVariant"}}
              unranked: {type: array, items: {$ref: "#/components/schemas/UnrankedVariant"}}
              single_choices: {type: array, items: {$ref: "#/components/schemas/SingleChoice"}}
              old_versions:
                description: Left out, since a later job has measured another version.
                type: array
                items:
                  type: object
                  required: [benchmark, version]
                  properties:
                    benchmark: {type: string}
                    version: {type: string}
              unchecked: {$ref: "#/components/schemas/Texts", description: Kernels with no check.}
              left_out: {type: array, items: {$ref: "#/components/schemas/LeftOut"}}
              tenants_unknown: {$ref: "#/components/schemas/TenantsUnknown"}
              no_match: {$ref: "#/components/schemas/NoMatch", description: Only if no figure matches.}
    Changes:
      description: A row for each finding.
      content:
        application/json:
          schema:
            type: object
            allOf: [$ref: "#/components/schemas/Verdict"]
            required: [rows, series, too_short, needed]
            properties:
              rows: {type: array, items: {$ref: "#/components/schemas/Change"}}
              series: {type: integer, description: How many were searched.}
              too_short: {type: integer, description: How many have fewer results than needed.}
              needed: {type: integer, description: The results that a step or a drift needs.}
    Report:
      description: An answer for each question and subject.
      content:
        application/json:
          schema:
            type: object
            required: [subjects, questions, left_out, tenants_unknown]
            properties:
              subjects:
                type: array
                items:
                  type: object
                  required: [name, model, kind, arch, method, sm_count, recorded, throttled]
                  properties:
                    name: {type: string}
                    model: {type: string}
                    kind: {$ref: "#/components/schemas/Kind"}
                    arch: {type: [string, "null"]}
                    method: {type: string, enum: [gpufarm, other-version, gpu-benches, table, mt4g, published]}
                    sm_count: {type: [number, "null"]}
                    recorded: {type: boolean, description: Its figures are shipped examples.}
                    throttled: {type: boolean}
              questions:
                type: array
                items:
                  type: object
                  required: [number, question, answers, table, comparison]
                  properties:
                    number: {type: integer}
                    question: {type: string}
                    answers: {type: array, items: {$ref: "#/components/schemas/Answer"}}
                    table:
                      description: The evidence, with a column for each subject that has any.
                      type: object
                      required: [subjects, rows]
                      properties:
                        subjects: {$ref: "#/components/schemas/Texts"}
                        rows:
                          type: array
                          items:
                            type: object
                            required: [label, cells]
                            properties:
                              label: {type: string}
                              cells: {type: array, items: {type: [string, "null"]}}
                    comparison:
                      description: What differs between the table's subjects, and what that means
                        for portable code. Empty with fewer than two.
                      type: string
              left_out: {type: array, items: {$ref: "#/components/schemas/LeftOut"}}
              tenants_unknown: {$ref: "#/components/schemas/TenantsUnknown"}
              no_match:
                description: Only if no figure matches.
                $ref: "#/components/schemas/NoMatch"

  schemas:
    Texts: {type: array, items: {type: string}}
    Ids: {type: array, items: {type: integer}}
    Id: {type: integer, minimum: 0}
    Count: {type: integer, minimum: 1}
    PageSize: {type: integer, minimum: 1, maximum: 10000, default: 1000}
    Repeats: {type: integer, minimum: 1, maximum: 1000}
    Priority: {type: integer, minimum: -100, maximum: 100}
    JobName: {type: string, maxLength: 200}
    Pattern:
      description: It must match the whole name. `*` and `?` are wild, and case is ignored.
      type: string
    Dimension: {type: string, enum: [job, model, arch, host, device, slot, driver, vbios, toolkit, version]}
    Grouping:
      description: By default `model`, or `time` if the baseline is a period. `file` is only for
        the command line, on result files.
      anyOf:
        - $ref: "#/components/schemas/Dimension"
        - {type: string, pattern: "^(param|tag|label):.", examples: ["param:operation", "tag:commit"]}
        - {const: time}
    ReportGrouping:
      description: By default `device` if there is such a filter.
      type: string
      enum: [model, device]
    ExportFormat: {type: string, enum: [jsonl, csv], default: jsonl}
    DecimalMark: {type: string, enum: [point, comma]}
    DateOrder: {type: string, enum: [day-first, month-first]}
    Moment:
      description: A date or time, in UTC unless it has an offset, or an age.
      type: string
      examples: ["2026-03-01T14:00:00Z", 7d]
    Duration: {type: string, examples: [90s, 15m, 1.5h, 7d, 2w]}
    BetterSide: {type: string, enum: [lower, higher]}
    Percentage: {type: string, pattern: "%$", examples: [3%]}
    Next: {type: [integer, "null"], description: The `after` of the next call; null at the end.}
    NoMatch: {type: string, description: A sentence that names the filter at fault.}
    Role: {type: string, enum: [viewer, submitter, admin, join]}
    Kind: {type: string, enum: [gpu, host]}
    Spread: {type: string, enum: [per-model, each, any]}
    State: {type: string, enum: [queued, running, done, failed, cancelled]}
    Better: {type: string, enum: [lower, higher, neither]}
    Direction: {type: string, enum: [better, worse, different]}
    Flags:
      type: array
      items: {type: string, enum: [noisy, throttled, tenant, tenants_unknown, doubtful, published, recorded, excluded]}
    Fields:
      description: Named values, in base units.
      type: object
      additionalProperties: {type: [string, number]}
    Marks:
      description: Tags or labels.
      type: object
      additionalProperties: {type: string}
    Readings:
      description: What the device told of its own state.
      type: object
      properties:
        start: {$ref: "#/components/schemas/Fields", description: Only if it told any at the run's start.}
        end: {$ref: "#/components/schemas/Fields", description: Only if it told any at the run's end.}

    Token:
      type: object
      required: [id, name, role, kernels, programs, state, created, expires, agents]
      properties:
        kernels: {type: boolean, description: Its jobs may bring their own.}
        programs: {type: boolean, description: Its jobs may bring their own.}
        id: {type: integer}
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        state: {type: string, enum: [valid, expired, suspended, revoked]}
        created: {type: string, format: date-time}
        expires: {type: [string, "null"], format: date-time}
        agents: {type: [integer, "null"], description: How many are enrolled with a join token.}
    Agent:
      type: object
      required: [id, host, state, devices, gpufarm_version, enrolled, join_token, key]
      properties:
        id: {type: integer}
        host: {type: [string, "null"]}
        state: {type: string, enum: [online, offline, suspended, revoked]}
        devices: {type: integer}
        gpufarm_version: {type: [string, "null"]}
        enrolled: {type: string, format: date-time}
        join_token: {type: string, description: The token's name.}
        key: {type: string, description: Its public key.}
    UnderlyingState:
      description: What else keeps a drained device from work.
      type: [string, "null"]
      enum: [occupied, quarantined, offline, missing, null]
    Device:
      type: object
      required: [device, host, kind, model, arch, driver, state, reason, online, connected, labels,
        properties, gpufarm_version, notes, index, serial, underlying_state, drained_alone]
      properties:
        index: {type: [integer, "null"], description: As in nvidia-smi.}
        serial: {type: [string, "null"]}
        device: {type: string, description: Its UUID.}
        host: {type: string}
        kind: {$ref: "#/components/schemas/Kind"}
        model: {type: string}
        arch: {type: [string, "null"]}
        driver: {type: [string, "null"]}
        state: {type: string, enum: [idle, busy, drained, occupied, quarantined, offline, missing]}
        underlying_state: {$ref: "#/components/schemas/UnderlyingState"}
        drained_alone: {type: boolean, description: "It was drained by name, and not with its host."}
        reason: {type: [string, "null"]}
        online: {type: boolean}
        connected: {type: string, format: date-time}
        labels: {$ref: "#/components/schemas/Fields"}
        properties: {$ref: "#/components/schemas/Fields"}
        gpufarm_version: {type: [string, "null"]}
        notes: {$ref: "#/components/schemas/Texts"}

    Benchmark:
      type: object
      required: [name, version, kind, purpose, method, needs, exclusive, load, params, metrics, health]
      properties:
        name: {type: string}
        version: {type: string}
        kind: {$ref: "#/components/schemas/Kind"}
        purpose: {type: string}
        method: {type: string}
        needs: {type: [string, "null"], description: The least architecture.}
        exclusive: {type: boolean, description: It has the machine to itself.}
        load: {type: boolean, description: "It works the device for a given time, and checks that it stays right."}
        params:
          type: array
          items:
            type: object
            required: [name, type, range, default, purpose]
            properties:
              name: {type: string}
              type: {type: string, enum: [choice, bytes, count]}
              range: {type: string}
              default: {type: string}
              purpose: {type: string}
              choices: {$ref: "#/components/schemas/Texts", description: Only for a choice.}
              min: {type: integer, description: Only for a number.}
              max: {type: integer, description: Only for a number.}
        metrics:
          type: array
          items:
            type: object
            required: [name, unit, better, purpose]
            properties:
              name: {type: string}
              unit: {type: string}
              better: {$ref: "#/components/schemas/Better"}
              purpose: {type: string}
        health:
          type: array
          description: The figures that describe health. All others only inform.
          items:
            type: object
            required: [metric, of, where, params]
            properties:
              metric: {type: string}
              of: {type: string, enum: [card, host-link]}
              where: {type: string, description: "`params`, as a person would write them."}
              params:
                type: object
                description: The values of each parameter that matters. Any other may have any value.
                additionalProperties: {type: array, items: {type: [integer, string]}}
    Plan:
      type: object
      required: [id, replayed, name, spread, repeats, expect, patience_s, skipped, notes, experiments]
      properties:
        id: {type: [integer, "null"], description: The job's; null in a dry run.}
        replayed:
          description: |
            An earlier request with the same `idempotency_key` made the job. This is its reply again,
            with empty lists of `devices`.
          type: boolean
        name: {type: string}
        spread: {$ref: "#/components/schemas/Spread"}
        repeats: {type: integer}
        expect: {type: [integer, "null"]}
        patience_s: {type: integer}
        skipped:
          description: Benchmarks that no device matches.
          $ref: "#/components/schemas/Texts"
        notes:
          description: What goes unmeasured on hosts that do not declare a tool.
          $ref: "#/components/schemas/Texts"
        experiments:
          type: array
          items:
            type: object
            required: [benchmark, version, kind, points, tasks, unserved, devices]
            properties:
              benchmark: {type: string}
              version: {type: string}
              kind: {$ref: "#/components/schemas/Kind"}
              points: {type: integer}
              tasks: {type: integer}
              unserved: {type: integer, description: Targets that cannot take work just now.}
              params:
                description: Only in a dry run.
                type: array
                items: {$ref: "#/components/schemas/Fields"}
              devices:
                type: array
                items:
                  type: object
                  required: [device, host, model, obstacle, obstacle_lasts]
                  properties:
                    device: {type: string}
                    host: {type: string}
                    model: {type: string}
                    obstacle: {type: [string, "null"]}
                    obstacle_lasts:
                      type: boolean
                      description: Waiting will not help, as when its agent does not allow kernels.
    Job:
      type: object
      required: [id, name, state, submitted, ended, owner, spread, targets, priority, deadline,
        expect, answered, task_count, points, measured, unsupported, failed, missing, tags]
      properties:
        id: {type: integer}
        name: {type: string}
        tags: {$ref: "#/components/schemas/Marks"}
        state: {$ref: "#/components/schemas/State"}
        submitted: {type: string, format: date-time}
        ended: {type: [string, "null"], format: date-time}
        owner: {type: string, description: The token's name.}
        spread: {$ref: "#/components/schemas/Spread"}
        targets: {type: object, description: As in the spec.}
        priority: {type: integer}
        deadline: {type: [string, "null"], format: date-time}
        expect: {type: [integer, "null"]}
        answered: {type: integer, description: Devices that finished every experiment.}
        task_count: {type: integer}
        points: {type: integer}
        measured: {type: integer}
        unsupported: {type: integer}
        failed: {type: integer}
        missing: {type: integer}
    WatchedJob:
      type: object
      allOf: [$ref: "#/components/schemas/Job"]
      required: [obstacles]
      properties:
        obstacles: {$ref: "#/components/schemas/Texts", description: What holds up its tasks.}
    Task:
      type: object
      required: [id, benchmark, state, target, host, device, model, points, measured, unsupported,
        failed, failures, interruptions, error, waiting, index]
      properties:
        index: {type: [integer, "null"], description: As in nvidia-smi.}
        id: {type: integer}
        benchmark: {type: string}
        state: {$ref: "#/components/schemas/State"}
        target: {type: string, description: "`device UUID`, `model NAME` or `any KIND`."}
        host: {type: [string, "null"]}
        device: {type: [string, "null"]}
        model: {type: [string, "null"]}
        points: {type: integer}
        measured: {type: integer}
        unsupported: {type: integer}
        failed: {type: integer}
        failures: {type: integer, description: Attempts that it spoilt itself.}
        interruptions: {type: integer, description: Attempts that a host spoilt.}
        error: {type: [string, "null"]}
        waiting: {type: [string, "null"], description: Why it is queued.}
    Reason:
      type: object
      required: [status, benchmark, model, points, reason, example]
      properties:
        status: {type: string, enum: [measured, unsupported, failed]}
        benchmark: {type: string}
        model: {type: string}
        points: {type: integer}
        reason: {type: [string, "null"]}
        example: {$ref: "#/components/schemas/Fields", description: One point's parameters.}
    TaskCount:
      type: object
      required: [id, tasks]
      properties:
        id: {type: integer, description: The job's.}
        tasks: {type: integer}
    Schedule:
      type: object
      required: [id, name, spec, options, every_s, next, owner, last_job, last_state, skipped, note]
      properties:
        id: {type: integer}
        name: {type: string}
        spec: {type: string, description: Its `source`.}
        options:
          type: object
          additionalProperties: {$ref: "#/components/schemas/Texts"}
        every_s: {type: integer}
        next: {type: string, format: date-time}
        owner: {type: string}
        last_job: {type: [integer, "null"]}
        last_state: {type: [string, "null"]}
        skipped: {type: integer, description: Turns since the last job.}
        note: {type: [string, "null"], description: Why the last of them was skipped.}

    Alert:
      type: object
      required: [id, device, host, index, severity, state, cause, summary, action, evidence, devices,
                 first_seen, last_seen, resolved, ack_by, ack_reason, ack_until]
      properties:
        id: {type: integer}
        device: {type: [string, "null"], description: Null unless it is about one.}
        host: {type: [string, "null"], description: Null unless it is about one.}
        index: {type: [integer, "null"]}
        severity: {type: string, enum: [warning, critical]}
        state: {type: string, enum: [open, acked, resolved]}
        cause:
          type: string
          enum: [slow, memory, pcie, nvlink, heat, power, failure, host, rollout, absent, offline, outage, schedule]
        summary: {type: string}
        action: {type: string, description: What to do next.}
        evidence: {$ref: "#/components/schemas/Texts"}
        devices: {$ref: "#/components/schemas/Texts"}
        first_seen: {type: string, format: date-time}
        last_seen: {type: string, format: date-time}
        resolved: {type: [string, "null"], format: date-time}
        ack_by: {type: [string, "null"], description: The token that last acknowledged it.}
        ack_reason: {type: [string, "null"]}
        ack_until: {type: [string, "null"], format: date-time}
    ReceiverKind: {type: string, enum: [webhook, slack, alertmanager]}
    Receiver:
      type: object
      required: [id, name, kind, origin, state, waiting, last_delivered, error]
      properties:
        id: {type: integer}
        name: {type: string}
        kind: {$ref: "#/components/schemas/ReceiverKind"}
        origin: {type: string, description: "The scheme, host and port of its URL."}
        state: {type: string, enum: [ok, failing, stopped]}
        waiting: {type: integer, description: Notifications that it has not taken yet.}
        last_delivered: {type: [string, "null"], format: date-time}
        error: {type: [string, "null"], description: Of the last try.}

    BenchmarkFacet:
      type: object
      required: [name, versions, metrics, params]
      properties:
        name: {type: string}
        versions: {$ref: "#/components/schemas/Texts"}
        metrics:
          type: array
          items:
            type: object
            required: [name, unit, better]
            properties:
              name: {type: string}
              unit: {type: string}
              better: {$ref: "#/components/schemas/Better"}
        params:
          type: object
          additionalProperties: {type: array, items: {type: [string, number]}}
    FilterFacet:
      type: object
      required: [name, form, help, repeats]
      properties:
        name: {type: string, description: The argument.}
        form: {type: string, examples: [NAME=PATTERN]}
        help: {type: string}
        repeats: {type: boolean, description: It may be given several times.}
    GroupingFacet:
      type: object
      required: [name, takes_key]
      properties:
        name: {type: string}
        takes_key: {type: boolean, description: "As in `tag:commit`."}
    ModelSeries:
      type: object
      allOf: [$ref: "#/components/schemas/Series"]
      required: [better, model]
      properties:
        better: {$ref: "#/components/schemas/Better"}
        model: {type: string}
    ModelFacet:
      type: object
      required: [model, kind, arch, recorded, published]
      properties:
        model: {type: string}
        kind: {$ref: "#/components/schemas/Kind"}
        arch: {type: [string, "null"]}
        recorded: {type: boolean, description: It is known only from examples.}
        published: {type: boolean, description: It is known only from published figures.}
    Series:
      type: object
      required: [benchmark, version, params, metric, unit]
      properties:
        benchmark: {type: string}
        version: {type: string, description: Of the method. Versions must not be pooled.}
        params: {$ref: "#/components/schemas/Fields"}
        metric: {type: string}
        unit: {type: string}
    Origin:
      type: object
      required: [run, time, job, host, device, model]
      properties:
        run: {type: string, format: uuid}
        time: {type: string, format: date-time}
        job: {type: [integer, "null"], description: Null for an import.}
        host: {type: [string, "null"]}
        device: {type: string}
        model: {type: string}
    Figure:
      type: object
      allOf: [$ref: "#/components/schemas/Origin", $ref: "#/components/schemas/Series"]
      required: [id, index, arch, driver, toolkit, value, low, high, flags, tags, labels]
      properties:
        index: {type: [integer, "null"], description: "The card's number in nvidia-smi, at the time."}
        id: {type: integer}
        tags: {$ref: "#/components/schemas/Marks"}
        labels: {$ref: "#/components/schemas/Marks"}
        arch: {type: [string, "null"]}
        driver: {type: [string, "null"]}
        toolkit: {type: [string, "null"]}
        value: {type: number, description: The median.}
        low: {type: [number, "null"], description: "With `high`, its 95% interval."}
        high: {type: [number, "null"]}
        flags: {$ref: "#/components/schemas/Flags"}
    HistoryFigure:
      type: object
      allOf: [$ref: "#/components/schemas/Figure"]
      required: [better, previous_driver, previous_version]
      properties:
        better: {$ref: "#/components/schemas/Better"}
        previous_driver: {type: [string, "null"], description: Set where the driver changed.}
        previous_version: {type: [string, "null"], description: Set where a user's kernel changed.}
    FigureDetail:
      type: object
      allOf: [$ref: "#/components/schemas/Figure"]
      required: [kind, better, kernel_hash, gpufarm_version, properties, excluded, sm_clock_mhz,
        memory_clock_mhz, temperature_c, power_w, throttle_reasons, facts, samples, in_fleet,
        command, command_remark, warning, kernel, readings]
      properties:
        readings: {$ref: "#/components/schemas/Readings"}
        kind: {$ref: "#/components/schemas/Kind"}
        better: {$ref: "#/components/schemas/Better"}
        kernel_hash: {type: [string, "null"]}
        gpufarm_version: {type: [string, "null"]}
        properties: {$ref: "#/components/schemas/Fields"}
        excluded: {type: [string, "null"], description: Why its run is.}
        sm_clock_mhz: {type: [number, "null"]}
        memory_clock_mhz: {type: [number, "null"]}
        temperature_c: {type: [number, "null"]}
        power_w: {type: [number, "null"]}
        throttle_reasons: {type: [string, "null"]}
        facts:
          description: How the point ran.
          oneOf: [$ref: "#/components/schemas/Fields", type: "null"]
        samples:
          type: [array, "null"]
          items: {type: number}
        in_fleet: {type: boolean, description: An agent offers the device.}
        command: {type: [string, "null"]}
        command_remark: {type: [string, "null"]}
        warning: {type: [string, "null"], description: Why it is flagged doubtful.}
        kernel:
          type: [object, "null"]
          description: A user's own, as the message Kernel of proto/record.proto.
          properties:
            files:
              type: array
              description: Only if it has a source.
              items:
                type: object
                required: [name]
                properties:
                  name: {type: string}
                  lines: {$ref: "#/components/schemas/Texts", description: Only if it has any.}
    Run:
      type: object
      allOf: [$ref: "#/components/schemas/Origin"]
      required: [id, arch, driver, toolkit, benchmarks, results, recorded, excluded, tags, labels,
        readings]
      properties:
        tags: {$ref: "#/components/schemas/Marks"}
        labels: {$ref: "#/components/schemas/Marks"}
        readings: {$ref: "#/components/schemas/Readings"}
        id: {type: integer, description: For paging.}
        arch: {type: [string, "null"]}
        driver: {type: [string, "null"]}
        toolkit: {type: [string, "null"]}
        benchmarks: {$ref: "#/components/schemas/Texts"}
        results: {type: integer, description: Its points.}
        recorded: {type: boolean}
        excluded: {type: [string, "null"], description: The reason.}
    MarkedRun:
      type: object
      allOf: [$ref: "#/components/schemas/Origin"]
      required: [figures, excluded, changed]
      properties:
        figures: {type: integer}
        excluded: {type: [string, "null"], description: The reason.}
        changed: {type: boolean}

    TenantsUnknown:
      description: The devices behind it whose driver could not tell whether other processes used them.
      type: array
      items: {type: string}
    Verdict:
      type: object
      required: [left_out, tenants_unknown, unmatched, gate]
      properties:
        left_out: {type: array, items: {$ref: "#/components/schemas/LeftOut"}}
        tenants_unknown: {$ref: "#/components/schemas/TenantsUnknown"}
        unmatched:
          description: The values of a filter with several that match no result that counts.
          type: array
          items:
            type: object
            required: [filter, value]
            properties:
              filter: {type: string}
              value: {type: string}
        gate:
          oneOf: [$ref: "#/components/schemas/Gate", type: "null"]
        no_match: {$ref: "#/components/schemas/NoMatch", description: Only if no figure matches.}
    LeftOut:
      type: object
      required: [cause, reason, figures]
      properties:
        cause: {type: string, enum: [tenant, excluded, published, recorded, ungrouped]}
        reason: {type: [string, "null"]}
        figures: {type: integer}
    Gate:
      type: object
      required: [outcome, message, judged, findings, suspect, inconclusive, missing,
        missing_devices, missing_cards, unfinished_jobs]
      properties:
        outcome: {type: string, enum: [passed, incomplete, tripped]}
        message: {type: string}
        judged: {type: integer}
        findings: {type: integer}
        suspect: {type: integer, description: Losses too large to pass, but not confirmed.}
        inconclusive: {type: integer}
        missing: {type: integer}
        missing_devices: {$ref: "#/components/schemas/Texts"}
        missing_cards: {type: array, items: {$ref: "#/components/schemas/Card"}}
        unfinished_jobs: {$ref: "#/components/schemas/Ids"}
    Card:
      type: object
      required: [device, host, index, pci, serial, model]
      properties:
        device: {type: string}
        host: {type: [string, "null"]}
        index: {type: [integer, "null"], description: As in nvidia-smi.}
        pci: {type: [string, "null"]}
        serial: {type: [string, "null"]}
        model: {type: string}
    Loss:
      description: The worst of what holds a gate on one card, or on a group as a whole.
      type: object
      required: [card, group, devices, gate, series, figure, unit, value, baseline_value, ratio,
        differs]
      properties:
        card:
          oneOf: [$ref: "#/components/schemas/Card", type: "null"]
        group: {type: string}
        devices: {type: integer}
        gate: {type: string, enum: [regression, suspect]}
        series: {type: integer, description: How many series hold the gate there.}
        figure: {type: string, description: The worst of them.}
        unit: {type: string}
        value: {type: [number, "null"]}
        baseline_value: {type: [number, "null"]}
        ratio: {type: [number, "null"]}
        differs: {type: [string, "null"]}
    Health: {type: string, enum: [pass, warn, unknown, fail]}
    DeviceFile:
      type: object
      required: [card, health, stays, slot_cards, readings, events]
      properties:
        card:
          type: object
          allOf: [$ref: "#/components/schemas/Card"]
          required: [part_number, vbios, driver, state, underlying_state, reason, replaced_by, last_run]
          properties:
            part_number: {type: [string, "null"]}
            vbios: {type: [string, "null"]}
            driver: {type: [string, "null"]}
            state: {type: [string, "null"], description: Null unless an agent has it.}
            underlying_state: {$ref: "#/components/schemas/UnderlyingState"}
            reason: {type: [string, "null"]}
            replaced_by: {type: [string, "null"], description: The card that took its slot.}
            last_run: {type: [string, "null"]}
        health:
          oneOf: [$ref: "#/components/schemas/CardStatus", type: "null"]
        stays:
          description: Each stretch of its runs in one place, with one driver and VBIOS.
          type: array
          items:
            type: object
            required: [first_run, last_run, host, pci, driver, vbios, runs]
            properties:
              first_run: {type: string}
              last_run: {type: string}
              host: {type: [string, "null"]}
              pci: {type: [string, "null"]}
              driver: {type: [string, "null"]}
              vbios: {type: [string, "null"]}
              runs: {type: integer}
        slot_cards:
          description: The cards that have had runs in its slot.
          type: array
          items:
            type: object
            required: [device, serial, first_run, last_run]
            properties:
              device: {type: string}
              serial: {type: [string, "null"]}
              first_run: {type: string}
              last_run: {type: string}
        readings:
          type: array
          items:
            type: object
            required: [name, changes, past]
            properties:
              name: {type: string}
              changes: {type: integer}
              past:
                description: Its first value, and its last 300 changes.
                type: array
                items:
                  type: object
                  required: [time, value]
                  properties: {time: {type: string}, value: {type: [number, string]}}
        events:
          description: Its last 200 Xids and failures, the latest first.
          type: array
          items:
            type: object
            required: [time, run, event]
            properties: {time: {type: string}, run: {type: string}, event: {type: string}}
    CardStatus:
      type: object
      allOf: [$ref: "#/components/schemas/Card"]
      required: [status, baseline, reasons, time, cause, action]
      properties:
        cause: {type: [string, "null"], description: "Of the first reason, such as `memory` or `pcie`."}
        action: {type: [string, "null"], description: "What to do about it, such as `reset`, `reseat`, `return` or `slot`."}
        status: {$ref: "#/components/schemas/Health"}
        baseline: {type: [string, "null"], description: The one that has its model.}
        reasons: {$ref: "#/components/schemas/Texts"}
        time: {type: [string, "null"], description: Of its newest result.}
        commands: {type: array, items: {type: string}, description: "Only in a card's file: those that show its faults."}
        figures:
          description: Only with `detail`.
          type: array
          items:
            type: object
            allOf: [$ref: "#/components/schemas/Series"]
            required: [better, time, value, expected, warn, fail, limits, status]
            properties:
              runs: {type: integer, description: Only in a card's file.}
              past:
                description: Only there too. From the oldest on; of more than 300 runs, the worst of each few.
                type: array
                items:
                  type: object
                  required: [time, value]
                  properties: {time: {type: string}, value: {type: number}}
              peers:
                description: Only there too. The latest figures of the model's other cards.
                type: [object, "null"]
                required: [cards, median, least, most]
                properties: {cards: {type: integer}, median: {type: number}, least: {type: number}, most: {type: number}}
              better: {$ref: "#/components/schemas/Better"}
              time: {type: string}
              value: {type: number}
              expected: {type: [number, "null"]}
              warn: {type: [number, "null"]}
              fail: {type: [number, "null"]}
              limits: {type: [string, "null"], enum: [baseline, pins, pcie, null]}
              status: {$ref: "#/components/schemas/Health"}
    Ratio:
      type: object
      allOf: [$ref: "#/components/schemas/Series"]
      required: [better, model, group, value, lowest, highest, baseline_value, ratio, low, high, p,
        verdict, units, paired, devices, runs, baseline_devices, baseline_runs, missing_devices,
        differs, reason, flags, gate, regressed_devices, baseline_version, instructions]
      properties:
        better: {$ref: "#/components/schemas/Better"}
        model: {type: [string, "null"], description: Null where models are compared.}
        group: {type: string}
        value: {type: [number, "null"], description: The geometric mean of the group's devices.}
        lowest:
          description: With `highest`, the reach of its figures' intervals.
          type: [number, "null"]
        highest: {type: [number, "null"]}
        baseline_value: {type: [number, "null"]}
        ratio: {type: [number, "null"], description: "`value` over `baseline_value`."}
        low: {type: [number, "null"], description: "With `high`, the ratio's 95% interval."}
        high: {type: [number, "null"]}
        p: {type: [number, "null"]}
        verdict:
          type: string
          enum: [better, worse, different, same, inconclusive, baseline, unmatched, unsupported,
            missing]
        units: {type: [string, "null"], enum: [devices, runs, null]}
        paired: {type: boolean}
        devices: {type: integer}
        runs: {type: integer}
        baseline_devices: {type: integer}
        baseline_runs: {type: integer}
        missing_devices: {type: integer}
        differs: {type: [string, "null"], description: What else was not the same.}
        instructions:
          {type: [string, "null"], description: The instruction counts of a kernel that differ.}
        baseline_version: {type: string, description: Shared by rows that are compared.}
        reason: {type: [string, "null"], description: Why a side has no figure.}
        flags: {$ref: "#/components/schemas/Flags"}
        gate:
          type: [string, "null"]
          enum: [regression, passed, inconclusive, suspect, missing, null]
        regressed_devices: {$ref: "#/components/schemas/Texts"}
    Finding:
      type: object
      allOf: [$ref: "#/components/schemas/Series"]
      required: [better, device, host, model, ratio, p, verdict, cause, flags]
      properties:
        better: {$ref: "#/components/schemas/Better"}
        device: {type: string}
        host: {type: [string, "null"]}
        model: {type: string}
        ratio: {type: [number, "null"]}
        p: {type: [number, "null"]}
        verdict: {$ref: "#/components/schemas/Direction"}
        cause: {type: [string, "null"], description: "What else differs, or changed."}
        flags: {$ref: "#/components/schemas/Flags"}
    Outlier:
      type: object
      allOf: [$ref: "#/components/schemas/Finding"]
      required: [index, pci, serial, series, matters, value, peer_value, distance, peers, runs]
      properties:
        index: {type: [integer, "null"]}
        pci: {type: [string, "null"]}
        serial: {type: [string, "null"]}
        series: {type: string, description: A short name for it.}
        matters: {type: boolean, description: False for a built-in speed that is no health figure.}
        value: {type: number}
        peer_value: {type: number}
        distance: {type: [number, "null"], description: In the peers' deviations.}
        peers: {type: integer}
        runs: {type: integer}
    Problem:
      type: object
      required: [benchmark, version, size]
      properties:
        benchmark: {type: string}
        version: {type: string}
        size: {$ref: "#/components/schemas/Fields", description: The parameters that are not tuned.}
    Standing:
      type: object
      required: [model, value, rank, ratio, dropped]
      properties:
        model: {type: string}
        value: {type: number}
        rank: {type: integer, description: "From 1. Ties share a rank, as in 1, 1, 3."}
        ratio: {type: [number, "null"], description: The value over the winner's.}
        dropped: {type: boolean, description: "Its trial ended early, so the value is rough."}
    RankedVariant:
      type: object
      allOf: [$ref: "#/components/schemas/Problem", $ref: "#/components/schemas/Standing"]
      required: [params, metric, unit, better, arch, tied, devices, runs, flags]
      properties:
        params: {$ref: "#/components/schemas/Fields", description: With the sizes.}
        metric: {type: string}
        unit: {type: string}
        better: {$ref: "#/components/schemas/BetterSide"}
        arch: {type: [string, "null"]}
        tied: {type: boolean}
        devices: {type: integer}
        runs: {type: integer}
        flags: {$ref: "#/components/schemas/Texts"}
    UnrankedVariant:
      type: object
      allOf: [$ref: "#/components/schemas/Problem"]
      required: [model, params, status, reason]
      properties:
        model: {type: string}
        params: {$ref: "#/components/schemas/Fields"}
        status: {type: string, enum: [skipped, failed, wrong]}
        reason: {type: string}
    SingleChoice:
      description: The variant whose largest loss against any model's winner is the least.
      type: object
      allOf: [$ref: "#/components/schemas/Problem"]
      required: [metric, unit, better, params, models]
      properties:
        metric: {type: string}
        unit: {type: string}
        better: {$ref: "#/components/schemas/BetterSide"}
        params:
          description: Null if no variant is ranked on all models.
          oneOf: [$ref: "#/components/schemas/Fields", type: "null"]
        models: {type: array, items: {$ref: "#/components/schemas/Standing"}}
    Change:
      type: object
      allOf: [$ref: "#/components/schemas/Finding"]
      required: [index, pci, serial, kind, time, until, results, before, after, latest, healed,
        healed_time, finding, began, suspect, devices, steps, worse]
      properties:
        index: {type: [integer, "null"]}
        pci: {type: [string, "null"]}
        serial: {type: [string, "null"]}
        kind: {type: string, enum: [step, drift, fresh]}
        time: {type: string, format: date-time, description: Of the first result after it began.}
        until: {type: [string, "null"], format: date-time, description: Where a drift ends.}
        results: {type: integer, description: How many there are from `time` on.}
        before: {type: number}
        after: {type: number}
        latest: {type: number, description: Where the series is now.}
        healed: {type: boolean}
        healed_time: {type: [string, "null"], format: date-time}
        finding: {type: integer, description: The finding's rank.}
        began: {type: string, format: date-time, description: The finding's earliest `time`.}
        suspect: {type: boolean, description: The finding may yet turn out to be a spike.}
        devices: {type: integer}
        steps: {type: integer, description: How many changes the finding holds.}
        worse: {type: integer, description: How many of the steps are for the worse.}
    Answer:
      type: object
      required: [subject, text, advice, method, conclusions, evidence, cites, workings, missing, figures]
      properties:
        subject: {type: string}
        text: {type: string, description: The answer. Empty if nothing was measured for it.}
        advice: {type: string, description: What to do about it in a kernel.}
        method: {type: string, description: The mechanisms and conditions behind the figures.}
        conclusions:
          description: The answer without its figures, by topic.
          type: object
          additionalProperties: {type: string}
        evidence:
          type: array
          items:
            type: object
            required: [label, text, value]
            properties:
              label: {type: string}
              text: {type: string}
              value: {type: number, description: "In the unit of `text`, but bytes for a size,
                a fraction for a percentage, and below 1 for a ratio that is slower."}
        cites:
          description: The stored figures that were used. For a model, the median of its devices'.
          type: array
          items:
            type: object
            required: [benchmark, version, params, metric, unit, value, id, quoted]
            properties:
              benchmark: {type: string}
              version: {type: string}
              params: {$ref: "#/components/schemas/Fields"}
              metric: {type: string}
              unit: {type: string}
              value: {type: number}
              id: {type: [integer, "null"], description: "Null in files, and for a median."}
              quoted: {type: boolean, description: "A figure follows from it that is in `text` or
                `advice`, or that `comparison` may quote."}
        workings:
          description: How each figure in the sentences and the evidence follows from `cites`. In a
            formula, `c0` is the first one's value, `c0.warps` a parameter of it, and `sm_count` the
            subject's. The only functions are `median` and `ceil`.
          type: array
          items:
            type: object
            required: [text, formula]
            properties:
              text: {type: string, examples: [1.15x faster]}
              formula: {type: string, examples: [(c0/c1)]}
        missing: {$ref: "#/components/schemas/Texts", description: Benchmarks to run.}
        figures:
          type: array
          items:
            type: object
            required: [benchmark, params, metric, unit, better, value]
            properties:
              benchmark: {type: string}
              params: {$ref: "#/components/schemas/Fields"}
              metric: {type: string}
              unit: {type: string}
              better: {$ref: "#/components/schemas/Better"}
              value: {type: number}
