#include "archive/prefetch.h"

#include <errno.h>
#include <pthread.h>

enum { CHUNK_COUNT = 16 };

/* Chunk n lives in slot n % CHUNK_COUNT, and released <= produced. */
struct prefetch {
    prefetch_filler *fill;
    void *context;
    size_t chunk_size;
    unsigned char *memory;
    struct chunk chunks[CHUNK_COUNT];
    struct error failure;

    pthread_mutex_t mutex; /* guards these four */
    uint64_t produced;
    uint64_t released;
    bool finished;
    bool closing;
    pthread_cond_t changed;

    pthread_t thread;
    bool running;
    bool holding; /* the user has chunk `released` */
};

static void *produce(void *context)
{
    struct prefetch *self = context;
    for (bool more = true; more;) {
        size_t slot = self->produced % CHUNK_COUNT;
        self->chunks[slot] = (struct chunk){self->memory + slot * self->chunk_size, self->chunk_size};
        bool filled = self->fill(self->context, &self->chunks[slot], &self->failure) && self->chunks[slot].size > 0;

        pthread_mutex_lock(&self->mutex);
        self->produced += filled;
        self->finished = !filled;
        pthread_cond_signal(&self->changed);
        while (!self->closing && self->produced - self->released == CHUNK_COUNT)
            pthread_cond_wait(&self->changed, &self->mutex);
        more = filled && !self->closing;
        pthread_mutex_unlock(&self->mutex);
    }
    return NULL;
}

bool prefetch_start(struct prefetch **started, size_t chunk_size, prefetch_filler *fill, void *context,
                    struct error *err)
{
    struct prefetch *self = *started = xmalloc(sizeof *self);
    *self = (struct prefetch){fill, context, chunk_size, xmalloc(CHUNK_COUNT * chunk_size)};
    pthread_mutex_init(&self->mutex, NULL);
    pthread_cond_init(&self->changed, NULL);
    errno = pthread_create(&self->thread, NULL, produce, self);
    self->running = errno == 0;
    return self->running || error_errno(err, "cannot start a thread");
}

bool prefetch_next(struct prefetch *prefetch, struct chunk *chunk, struct error *err)
{
    pthread_mutex_lock(&prefetch->mutex);
    prefetch->released += prefetch->holding;
    pthread_cond_signal(&prefetch->changed);
    while (!prefetch->finished && prefetch->released == prefetch->produced)
        pthread_cond_wait(&prefetch->changed, &prefetch->mutex);
    prefetch->holding = prefetch->released < prefetch->produced;
    pthread_mutex_unlock(&prefetch->mutex);

    *chunk = prefetch->chunks[prefetch->released % CHUNK_COUNT];
    const struct error *failure = &prefetch->failure;
    if (prefetch->holding || !failure->message)
        return true;
    error_set(err, failure->status, "%s", failure->message);
    return failure->hint ? error_hint(err, "%s", failure->hint) : false;
}

void prefetch_free(struct prefetch **owner)
{
    struct prefetch *self = steal(*owner);
    if (!self)
        return;
    pthread_mutex_lock(&self->mutex);
    self->closing = true;
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->mutex);
    if (self->running)
        pthread_join(self->thread, NULL);

    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->mutex);
    error_clear(&self->failure);
    free(self->memory);
    free(self);
}
