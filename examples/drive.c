/* A whole client in C. It joins, drives straight ahead, and prints what a game would draw and play.
 *
 *   cc drive.c $(pkg-config --cflags --libs crumple_client) -o drive
 *   ./drive TOKEN SECONDS      (the token in Base64, as the HTTP route gives it)
 */
#include <crumple/c_api.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <windows.h>
static void wait_for_frame(void) { Sleep(16); }
#else
#include <threads.h>
static void wait_for_frame(void) { thrd_sleep(&(struct timespec){.tv_nsec = 1000000000 / 60}, NULL); }
#endif

enum { MAX_DRAWABLES = 16384, MAX_MESHES = 65536, MAX_ITEMS = 256 };

typedef struct Renderer {
    crumple_drawable drawables[MAX_DRAWABLES];
    /* By the mesh's id: the revision that is on the GPU. */
    uint32_t revisions[MAX_MESHES];
    size_t uploads;
    size_t triangles;
} Renderer;

static size_t at_most(size_t count, size_t limit) { return count < limit ? count : limit; }

static void draw(Renderer* renderer, const crumple_view* view) {
    const size_t count = crumple_view_drawables(view, renderer->drawables, MAX_DRAWABLES, sizeof(crumple_drawable));
    renderer->triangles = 0;
    for (size_t i = 0; i < at_most(count, MAX_DRAWABLES); ++i) {
        const crumple_drawable* drawable = &renderer->drawables[i];
        crumple_mesh mesh;
        if (drawable->mesh >= MAX_MESHES || !crumple_view_find_mesh(view, drawable->mesh, &mesh, sizeof mesh)) continue;
        if (renderer->revisions[mesh.id] != mesh.revision) {
            /* It is new, or dented further: copy mesh.vertices and mesh.indices to the GPU here. */
            renderer->revisions[mesh.id] = mesh.revision;
            ++renderer->uploads;
        }
        /* Draw it at drawable->position and drawable->rotation here, in drawable->material. */
        renderer->triangles += mesh.index_count / 3;
    }
}

static void play_sounds(const crumple_view* view) {
    crumple_hit hits[MAX_ITEMS];
    const size_t count = crumple_view_hits(view, hits, MAX_ITEMS, sizeof *hits);
    for (size_t i = 0; i < at_most(count, MAX_ITEMS); ++i) {
        crumple_entity entity;
        if (hits[i].kind != CRUMPLE_HIT_BREAK && hits[i].kind != CRUMPLE_HIT_DENT) continue;
        if (!crumple_view_find_entity(view, hits[i].entity, &entity, sizeof entity)) continue;
        printf("%s %s\n", entity.name, hits[i].kind == CRUMPLE_HIT_BREAK ? "breaks" : "dents");
    }
}

static void show_dials(const crumple_view* view, uint32_t seat) {
    crumple_vehicle vehicles[MAX_ITEMS];
    const size_t count = crumple_view_vehicles(view, vehicles, MAX_ITEMS, sizeof *vehicles);
    for (size_t i = 0; i < at_most(count, MAX_ITEMS); ++i) {
        const crumple_vehicle* car = &vehicles[i];
        if (car->entity != seat) continue;
        printf("%.0f km/h, gear %d, %.0f rpm, %.0f%% damage\n", car->speed * 3.6, car->gear, car->engine_rpm,
               car->damage * 100);
    }
}

int main(int argc, char** argv) {
    uint8_t token[CRUMPLE_TOKEN_BYTES];
    if (argc != 3 || !crumple_token_from_base64(argv[1], token)) {
        fprintf(stderr, "usage: drive TOKEN SECONDS\n");
        return 2;
    }
    char error[256];
    const crumple_options options = {.no_cloth = 1};
    crumple_client* client = crumple_client_create(token, sizeof token, &options, sizeof options, error, sizeof error);
    if (!client) {
        fprintf(stderr, "cannot connect: %s\n", error);
        return 2;
    }

    static Renderer renderer;
    const crumple_view* view = crumple_client_view(client);
    const crumple_input input = {.throttle = 1};
    const double seconds = strtod(argv[2], NULL);
    double first_tick = -1;
    for (int frame = 0; crumple_client_update(client) != CRUMPLE_STATUS_ENDED; ++frame) {
        wait_for_frame();
        if (crumple_client_status(client) != CRUMPLE_STATUS_PLAYING) continue;
        if (first_tick < 0) first_tick = crumple_view_tick(view);
        crumple_client_set_input(client, &input, sizeof input);
        draw(&renderer, view);
        play_sounds(view);
        const int is_last = crumple_view_tick(view) - first_tick >= seconds * crumple_view_tick_rate(view);
        uint32_t seat;
        if ((frame % 60 == 0 || is_last) && crumple_client_seat(client, &seat)) show_dials(view, seat);
        if (is_last) break;
    }

    crumple_statistics link;
    crumple_client_statistics(client, &link, sizeof link);
    printf("%zu triangles, %zu uploads, %.0f ms round trip\n", renderer.triangles, renderer.uploads,
           link.round_trip_ms);
    const int ended = crumple_client_status(client) == CRUMPLE_STATUS_ENDED;
    if (ended) fprintf(stderr, "%s\n", crumple_client_end_reason(client));
    crumple_client_destroy(client);
    return ended;
}
