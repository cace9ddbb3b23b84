// A model that calls the given tools, one in each reply, in the API of each real coding agent.

function stream(response, events) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(
    events.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`).join(''),
  );
}

const SPEAKERS = {
  '/v1/messages': (call, id) => [
    {
      type: 'message_start',
      message: {
        id,
        type: 'message',
        role: 'assistant',
        model: 'fake',
        content: [],
        usage: { input_tokens: 1, output_tokens: 1 },
      },
    },
    {
      type: 'content_block_start',
      index: 0,
      content_block: call ? { type: 'tool_use', id, name: call[0], input: {} } : { type: 'text', text: '' },
    },
    {
      type: 'content_block_delta',
      index: 0,
      delta: call
        ? { type: 'input_json_delta', partial_json: JSON.stringify(call[1]) }
        : { type: 'text_delta', text: 'Done.' },
    },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 1 } },
    { type: 'message_stop' },
  ],
  '/v1/responses': (call, id) => {
    const [name, input] = call ?? [];
    const item = !call
      ? { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] }
      : typeof input === 'string'
        ? { type: 'custom_tool_call', call_id: id, name, input }
        : { type: 'function_call', call_id: id, name, arguments: JSON.stringify(input) };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id } },
    ];
  },
  '/v1beta/models/fake:streamGenerateContent': (call) => [
    {
      candidates: [
        {
          content: {
            role: 'model',
            parts: [call ? { functionCall: { name: call[0], args: call[1] } } : { text: 'Done.' }],
          },
          finishReason: 'STOP',
        },
      ],
    },
  ],
  '/v1/chat/completions': (call, id) => {
    const toolCall = call && {
      index: 0,
      id,
      type: 'function',
      function: { name: call[0], arguments: JSON.stringify(call[1]) },
    };
    const delta = call ? { role: 'assistant', tool_calls: [toolCall] } : { role: 'assistant', content: 'Done.' };
    return [
      { choices: [{ index: 0, delta }] },
      { choices: [{ index: 0, delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }] },
    ];
  },
};

/** A request without tools, as for a title, gets only words, as does an undefined call. A function answers for itself. */
export function callInTurn(server, calls) {
  const left = [...calls];
  for (const [path, speak] of Object.entries(SPEAKERS))
    server.routes[path] = (response, _request, body) => {
      const hasTools = body.tools?.length || body.input?.some(({ type }) => type === 'additional_tools');
      const call = hasTools ? left.shift() : undefined;
      if (typeof call === 'function') call(response);
      else stream(response, speak(call, `call_${server.requests.length}`));
    };
}

/** A model that makes these calls whether or not it is offered any tool, and then says these words. */
export function answerInTurn(server, calls, words) {
  const left = [...calls];
  for (const [path, speak] of Object.entries(SPEAKERS))
    server.routes[path] = (response) => {
      const events = JSON.stringify(speak(left.shift(), `call_${server.requests.length}`));
      stream(response, JSON.parse(events.replace('"Done."', JSON.stringify(words))));
    };
}
