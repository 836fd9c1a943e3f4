"""An OpenAI-compatible server on loopback whose replies a test writes: for faults and planted effects."""

import asyncio
import inspect
import json
import threading

from aiohttp import web


def completion(content, finish="stop", **message):
    return {
        "choices": [{"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}],
        "usage": {"prompt_tokens": 20, "completion_tokens": 3},
    }


def error(status, message="", headers=None, **fields):
    return web.json_response({"error": {"message": message, **fields}}, status=status, headers=headers)


def user_text(body):
    return next(message["content"] for message in body["messages"] if message["role"] == "user")


def system_text(body):
    return next((message["content"] for message in body["messages"] if message["role"] == "system"), "")


DROP = object()


class Scripted:
    """`reply(body)` gives text, a JSON body, a response or `DROP`, and may be a coroutine."""

    def __init__(self, reply, record=True):
        self.reply, self.record = reply, record
        self.bodies, self.headers = [], []
        self.busy = self.most_busy = 0
        self.files, self.batches, self.pages = {}, [], {}
        self._loop = asyncio.new_event_loop()
        app = web.Application(client_max_size=2**28)
        app.router.add_post("/v1/chat/completions", self._chat)
        app.router.add_post("/v1/files", self._upload)
        app.router.add_get("/v1/files/{id}/content", self._download)
        app.router.add_post("/v1/batches", self._create)
        app.router.add_get("/v1/batches", self._list)
        app.router.add_get("/v1/batches/{id}", self._state)
        app.router.add_get("/mirror/{path:.*}", self._page)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        self.root = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"{self.root}/v1"

    async def _start(self):
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()

    async def _stop(self):
        await self._runner.cleanup()
        hanging = asyncio.all_tasks() - {asyncio.current_task()}
        for task in hanging:
            task.cancel()
        await asyncio.gather(*hanging, return_exceptions=True)

    def close(self):
        if self._thread.is_alive():
            asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()

    async def _chat(self, request):
        body = await request.json()
        if self.record:
            self.bodies.append(body)
            self.headers.append(dict(request.headers))
        self.busy += 1
        self.most_busy = max(self.most_busy, self.busy)
        try:
            reply = self.reply(body)
            reply = await reply if inspect.isawaitable(reply) else reply
        finally:
            self.busy -= 1
        if reply is DROP:
            request.transport.abort()
            return web.Response()
        if isinstance(reply, web.Response):
            return reply
        return web.json_response(completion(reply) if isinstance(reply, str) else reply)

    async def _page(self, request):
        content = self.pages.get(request.match_info["path"])
        return web.Response(status=404) if content is None else web.Response(body=content)

    def _keep(self, content):
        self.files[name := f"file-{len(self.files)}"] = content
        return name

    async def _upload(self, request):
        form = await request.post()
        assert form["purpose"] == "batch"
        return web.json_response({"id": self._keep(form["file"].file.read())})

    async def _download(self, request):
        return web.Response(body=self.files[request.match_info["id"]])

    async def _create(self, request):
        body = await request.json()
        assert (body["endpoint"], body["completion_window"]) == ("/v1/chat/completions", "24h")
        self.batches.append(body | {"id": f"batch_{len(self.batches)}", "status": "in_progress"})
        return web.json_response(self.batches[-1])

    async def _list(self, _):
        return web.json_response({"data": self.batches, "has_more": False})

    async def _state(self, request):
        return web.json_response(next(one for one in self.batches if one["id"] == request.match_info["id"]))

    def batch_lines(self, batch):
        return [json.loads(line) for line in self.files[batch["input_file_id"]].splitlines()]

    def end_batches(self, expire_after=None):
        """Results come back in reverse order; the lines that expire go to the error file."""
        for batch in (one for one in self.batches if one["status"] == "in_progress"):
            lines = self.batch_lines(batch)[::-1]
            finished = lines[:expire_after]
            done = [
                {"custom_id": one["custom_id"], "response": {"status_code": 200, "body": completion(text)}}
                for one in finished
                for text in [self.reply(one["body"])]
            ]
            late = [
                {"custom_id": one["custom_id"], "response": None, "error": {"code": "batch_expired", "message": "late"}}
                for one in lines[len(finished) :]
            ]
            for key, rows in (("output_file_id", done), ("error_file_id", late)):
                batch[key] = self._keep("".join(json.dumps(row) + "\n" for row in rows).encode()) if rows else None
            batch["status"] = "expired" if late else "completed"
