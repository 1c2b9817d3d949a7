#include "client/viewer/ui/backend.h"

#include <filesystem>
#include <memory>

#include <imgui.h>

#include "client/viewer/render/images.h"

namespace crumple::viewer {
namespace {

constexpr const char* kFontFile = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";
constexpr float kTextSize = 15;
constexpr float kLargeTextSize = 44;

void map_keys(ImGuiIO& io) {
    constexpr auto kKeys = std::to_array<std::pair<ImGuiKey, SDL_Scancode>>({
        {ImGuiKey_LeftArrow, SDL_SCANCODE_LEFT},
        {ImGuiKey_RightArrow, SDL_SCANCODE_RIGHT},
        {ImGuiKey_Home, SDL_SCANCODE_HOME},
        {ImGuiKey_End, SDL_SCANCODE_END},
        {ImGuiKey_Delete, SDL_SCANCODE_DELETE},
        {ImGuiKey_Backspace, SDL_SCANCODE_BACKSPACE},
        {ImGuiKey_Enter, SDL_SCANCODE_RETURN},
        {ImGuiKey_Escape, SDL_SCANCODE_ESCAPE},
        {ImGuiKey_A, SDL_SCANCODE_A},
        {ImGuiKey_C, SDL_SCANCODE_C},
        {ImGuiKey_V, SDL_SCANCODE_V},
        {ImGuiKey_X, SDL_SCANCODE_X},
        {ImGuiKey_Z, SDL_SCANCODE_Z},
    });
    for (const auto& [key, scancode] : kKeys) io.KeyMap[key] = scancode;
    io.SetClipboardTextFn = [](void*, const char* text) { SDL_SetClipboardText(text); };
    io.GetClipboardTextFn = [](void*) {
        static std::unique_ptr<char, decltype(&SDL_free)> text(nullptr, SDL_free);
        text.reset(SDL_GetClipboardText());
        return static_cast<const char*>(text.get());
    };
}

/// The usual size, then the large one.
Texture load_fonts(ImFontAtlas& fonts) {
    std::error_code ignored;
    for (const float size : {kTextSize, kLargeTextSize}) {
        ImFontConfig config;
        config.SizePixels = size;
        if (std::filesystem::is_regular_file(kFontFile, ignored)) {
            fonts.AddFontFromFileTTF(kFontFile, size, &config);
        } else {
            fonts.AddFontDefault(&config);
        }
    }
    unsigned char* pixels = nullptr;
    glm::ivec2 size{};
    fonts.GetTexDataAsRGBA32(&pixels, &size.x, &size.y);
    Texture texture = make_texture(size.x, size.y, pixels, GL_RGBA8);
    set_sampling(GL_LINEAR, GL_CLAMP_TO_EDGE);
    return texture;
}

}  // namespace

ImGuiBackend::ImGuiBackend() {
    ImGui::CreateContext();
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
    map_keys(io);
    font_ = load_fonts(*io.Fonts);
}

ImGuiBackend::~ImGuiBackend() { ImGui::DestroyContext(); }

void ImGuiBackend::handle(const SDL_Event& event) {
    ImGuiIO& io = ImGui::GetIO();
    const auto press = [this](bool& state, Uint8 now) {
        std::erase(released_, &state);
        if (now == SDL_PRESSED) {
            state = true;
        } else {
            released_.push_back(&state);
        }
    };
    switch (event.type) {
        case SDL_MOUSEMOTION:
            io.MousePos = {static_cast<float>(event.motion.x), static_cast<float>(event.motion.y)};
            break;
        case SDL_MOUSEWHEEL:
            io.MouseWheel += static_cast<float>(event.wheel.y);
            break;
        case SDL_MOUSEBUTTONDOWN:
        case SDL_MOUSEBUTTONUP:
            if (event.button.button == SDL_BUTTON_LEFT) press(io.MouseDown[0], event.button.state);
            break;
        case SDL_TEXTINPUT:
            io.AddInputCharactersUTF8(event.text.text);
            break;
        case SDL_KEYDOWN:
        case SDL_KEYUP:
            press(io.KeysDown[event.key.keysym.scancode], event.key.state);
            io.KeyCtrl = (event.key.keysym.mod & KMOD_CTRL) != 0;
            io.KeyShift = (event.key.keysym.mod & KMOD_SHIFT) != 0;
            break;
        default:
            break;
    }
}

void ImGuiBackend::begin_frame(const glm::ivec2& points, float seconds) {
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = {static_cast<float>(points.x), static_cast<float>(points.y)};
    io.DeltaTime = std::max(seconds, 1e-4F);
    ImGui::NewFrame();
}

void ImGuiBackend::end_frame() {
    ImGui::Render();
    for (bool* state : std::exchange(released_, {})) *state = false;
}

void ImGuiBackend::draw(const glm::ivec2& pixels) const {
    const ImDrawData& data = *ImGui::GetDrawData();
    const float scale = static_cast<float>(pixels.x) / data.DisplaySize.x;
    program_.use();
    glUniform2f(program_.uniform("size"), data.DisplaySize.x, data.DisplaySize.y);
    glBindVertexArray(attributes_.id());
    bind(TextureUnit::kColour, font_);
    glEnable(GL_SCISSOR_TEST);
    for (const ImDrawList* list : std::span(data.CmdLists, data.CmdListsCount)) {
        upload(GL_ARRAY_BUFFER, vertices_, as_bytes(std::span(list->VtxBuffer.begin(), list->VtxBuffer.end())));
        upload(GL_ELEMENT_ARRAY_BUFFER, indices_, as_bytes(std::span(list->IdxBuffer.begin(), list->IdxBuffer.end())));
        set_attributes(sizeof(ImDrawVert), AttributeRate::kVertex,
                       {{0, 2, offsetof(ImDrawVert, pos)},
                        {1, 2, offsetof(ImDrawVert, uv)},
                        {2, 4, offsetof(ImDrawVert, col), GL_UNSIGNED_BYTE}});
        for (const ImDrawCmd& command : list->CmdBuffer) {
            const glm::ivec4 clip(
                glm::vec4(command.ClipRect.x, command.ClipRect.y, command.ClipRect.z, command.ClipRect.w) * scale);
            if (clip.z <= clip.x || clip.w <= clip.y) continue;
            glScissor(clip.x, pixels.y - clip.w, clip.z - clip.x, clip.w - clip.y);
            glDrawElementsBaseVertex(GL_TRIANGLES, static_cast<GLsizei>(command.ElemCount),
                                     sizeof(ImDrawIdx) == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                                     buffer_offset(command.IdxOffset * sizeof(ImDrawIdx)),
                                     static_cast<GLint>(command.VtxOffset));
        }
    }
    glDisable(GL_SCISSOR_TEST);
}

}  // namespace crumple::viewer
