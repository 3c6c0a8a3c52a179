package example.coatcheck;

import android.content.res.AssetManager;
import android.net.Uri;
import android.webkit.WebResourceRequest;
import android.webkit.WebResourceResponse;
import android.webkit.WebView;
import android.webkit.WebViewClient;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Collections;

/** Serves the assets from an HTTPS origin, since a file: page can load no module or worker. */
final class AssetClient extends WebViewClient {
  /** Android reserves this name for an app's own assets. */
  private static final String HOST = "appassets.androidplatform.net";

  static final String START_PAGE = "https://" + HOST + "/index.html";

  private final AssetManager assets;

  AssetClient(AssetManager assets) {
    this.assets = assets;
  }

  @Override
  public WebResourceResponse shouldInterceptRequest(WebView view, WebResourceRequest request) {
    Uri url = request.getUrl();
    if (!HOST.equals(url.getHost())) {
      return null; // A model server, which the page's content security policy has allowed.
    }
    String path = String.join("/", url.getPathSegments());
    try {
      return new WebResourceResponse(typeOf(path), null, assets.open(path));
    } catch (IOException missing) {
      return new WebResourceResponse(
          "text/plain", null, 404, "Not Found", Collections.emptyMap(), new ByteArrayInputStream(new byte[0]));
    }
  }

  /** Any page in this view could use the bridge, so no other is ever loaded. */
  @Override
  public boolean shouldOverrideUrlLoading(WebView view, WebResourceRequest request) {
    return true;
  }

  private static String typeOf(String path) {
    switch (path.substring(path.lastIndexOf('.') + 1)) {
      case "html":
        return "text/html";
      case "css":
        return "text/css";
      case "js":
        return "text/javascript";
      case "svg":
        return "image/svg+xml";
      case "wasm":
        return "application/wasm";
      default:
        return "application/octet-stream";
    }
  }
}
